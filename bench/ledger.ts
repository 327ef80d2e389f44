import { execFileSync } from 'node:child_process';
import { openCore } from '../src/core/core.ts';
import { chainHash, emptyHead, sealOf } from '../src/core/ledger.ts';
import { migrations } from '../src/service/features.ts';
import { startService, tempFolder } from '../test/support/service.ts';
import { type Benchmark, interleave, milliseconds, WITHIN_A_FIFTH } from './support/measure.ts';

/** Writes a true chain straight into the database, in one commit. */
async function folderWith(entries: number): Promise<string> {
  const dataDir = tempFolder();
  const { store, sign, close } = openCore(dataDir, migrations);
  const append = store.db.prepare('INSERT INTO ledger VALUES (?, ?, ?)');
  await store.write(() => {
    let { hash } = emptyHead;
    for (let seq = 1; seq <= entries; seq++) {
      const facts = { id: seq.toString(16).padStart(24, '0'), kind: 'call', digest: hash };
      const json = JSON.stringify({
        seq,
        at: Date.now(),
        event: 'approval.asked',
        actor: 'agent',
        subject: 'Call',
        facts,
      });
      hash = chainHash(sign, hash, json);
      append.run(seq, json, hash);
    }
    const seal = sealOf(sign, { seq: entries, hash });
    store.db.prepare('INSERT INTO ledger_head VALUES (1, ?, ?, ?)').run(entries, hash, seal);
  });
  close();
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
      if (!verdict.intact || verdict.entries !== entries) throw new Error(`Not verified: ${JSON.stringify(verdict)}`);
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
