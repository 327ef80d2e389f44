import { execFileSync } from 'node:child_process';
import { openCore } from '../src/platform/core.ts';
import type { LedgerEvent } from '../src/platform/ledger/contract/ledger.ts';
import { chainHash, sealOf } from '../src/platform/ledger/ledger.ts';
import { approvingLineOf } from '../src/platform/passkeys/describe-change.ts';
import { Keyring } from '../src/platform/passkeys/keyring.ts';
import { hashOf } from '../src/platform/system/keys.ts';
import { features } from '../src/programs/features.ts';
import { startService, tempFolder } from '../test/support/service.ts';
import { type Benchmark, interleave, milliseconds, WITHIN_A_FIFTH } from './support/measure.ts';
import { newSigner, type Signer } from './support/signer.ts';

const SIGNED_EVERY = 100;

/** The entries of an owner who signs one request in about a hundred. */
function eventAt(seq: number, signer: Signer): LedgerEvent {
  const id = Math.floor(seq / SIGNED_EVERY)
    .toString(16)
    .padStart(24, '0');
  const request = approvingLineOf(id);
  if (seq % SIGNED_EVERY === 10)
    return { event: 'passkey.signed', actor: 'owner', subject: request, facts: signer.sign(request) };
  const event = seq % SIGNED_EVERY === 11 ? 'approval.approved' : 'approval.asked';
  return { event, actor: 'agent', subject: 'Call', facts: { id, kind: 'call', digest: hashOf(seq) } };
}

/** Enrols a key, and writes the rest of a true chain straight into the database, in one commit. */
async function folderWith(entries: number): Promise<string> {
  const dataDir = tempFolder();
  const core = openCore(dataDir, features);
  const { store, sign } = core;
  const signer = newSigner();
  await new Keyring(core).add('Benchmark', signer.credential);
  const append = store.db.prepare('INSERT INTO ledger VALUES (?, ?, ?)');
  await store.write(() => {
    let { seq, hash } = core.ledger.head();
    while (++seq <= entries) {
      const json = JSON.stringify({ seq, at: Date.now(), ...eventAt(seq, signer) });
      hash = chainHash(sign, hash, json);
      append.run(seq, json, hash);
    }
    const seal = sealOf(sign, { seq: entries, hash });
    store.db.prepare('REPLACE INTO ledger_head VALUES (1, ?, ?, ?)').run(entries, hash, seal);
  });
  core.close();
  return dataDir;
}

async function contender(entries: number) {
  const service = await startService({ dataDir: await folderWith(entries) });
  const megabytes = (): number => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(service.pid)])) / 1024;
  return async () => {
    let peak = 0;
    const sampler = setInterval(() => (peak = Math.max(peak, megabytes())), 200);
    const time = await milliseconds(async () => {
      const verdict = await service.owner('GET', '/ledger/verdict');
      const isWhole = verdict.entries === entries && verdict.signatures === entries / SIGNED_EVERY;
      if (!verdict.intact || !isWhole) throw new Error(`Not verified: ${JSON.stringify(verdict)}`);
    }).finally(() => clearInterval(sampler));
    const page = await milliseconds(() => service.owner('GET', `/ledger?before=${entries / 2}`));
    return { perEntry: (time * 1000) / entries, peak: Math.max(peak, megabytes()), page };
  };
}

export default (async ({ quick }) => {
  const entries = quick ? 20_000 : 1_000_000;
  const { large, small } = await interleave(quick ? 1 : 2, {
    large: await contender(entries),
    small: await contender(entries / 10),
  });
  const size = `${entries.toLocaleString('en')} ledger entries, against a tenth`;
  const target = WITHIN_A_FIFTH;
  return [
    { name: `Verifying ${size}: time for each`, ours: large.perEntry, peer: small.perEntry, unit: 'µs', target },
    { name: `Verifying ${size}: peak memory`, ours: large.peak, peer: small.peak, unit: 'MB', target },
    { name: `A page from the middle of ${size}`, ours: large.page, peer: small.page, unit: 'ms' },
  ];
}) satisfies Benchmark;
