import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { tempFolder } from '../../../../test/support/service.ts';
import { enrolPasskey } from '../../../../test/support/software-passkey.ts';
import { openCore } from '../../core.ts';
import { Keyring } from '../../passkeys/keyring.ts';
import { recheckSignatures } from '../../passkeys/recheck.ts';
import { parseHead } from '../contract/ledger.ts';
import { verifyLedger } from '../verify.ts';

// One real history: a key, a signed approval, and a few plain entries.
const service = await startInProcess();
const { signed } = await enrolPasskey(service);
await (await service.agent()).call('gate_challenge', { action: 'Water the fern' });
const [{ id, digest }] = await service.owner('GET', '/approvals');
await signed('POST', `/approvals/${id}/approve`, { digest });
await Promise.all(
  Array.from({ length: 6 }, (_, index) => service.owner('POST', '/gated-tools/add', { name: `${index}` })),
);
const entries = await service.owner('GET', '/ledger');
const head = await service.owner('GET', '/ledger/head');
const seqOf = (event) => entries.find((entry) => entry.event === event).seq;
const verdict = await service.owner('GET', `/ledger/verdict?seq=${head.seq}&hash=${head.hash}`);
await service.stop();

function copyOfFolder() {
  const dataDir = tempFolder();
  cpSync(service.dataDir, dataDir, { recursive: true });
  return dataDir;
}

async function verdictAfter(tamper, against) {
  const core = openCore(copyOfFolder(), []);
  try {
    await core.store.write(() => (typeof tamper === 'string' ? core.store.db.exec(tamper) : tamper(core)));
    return await verifyLedger(core, { check: recheckSignatures(new Keyring(core).credentials()), against });
  } finally {
    core.close();
  }
}

/** As someone who has the data folder's key: writes the whole chain afresh. */
const rewrite = (change) => (core) => {
  core.store.db.exec('DELETE FROM ledger; DELETE FROM ledger_head');
  for (const { seq: _seq, ...entry } of change(structuredClone(entries).reverse())) core.ledger.record(entry);
};
const recordMore = (core, count) => {
  for (let made = 0; made < count; made++) core.ledger.record({ event: 'link.closed', actor: 'owner', subject: '' });
};
const cutEnd = `DELETE FROM ledger WHERE seq = ${head.seq};`;
const moveHeadBack = 'UPDATE ledger_head SET (seq, hash) = (SELECT seq, hash FROM ledger ORDER BY seq DESC LIMIT 1);';

test('the service finds its own ledger intact', () => {
  expect(verdict).toEqual({ intact: true, entries: head.seq, signatures: 1, head });
});

test('a ledger that has only grown is intact, over several batches and against an earlier head', async () => {
  const verdict = await verdictAfter((core) => recordMore(core, 1200), head);
  expect(verdict).toMatchObject({ intact: true, entries: head.seq + 1200, signatures: 1 });
});

test.each([
  ['an edited entry', "UPDATE ledger SET entry = replace(entry, 'Laptop', 'Tablet')", seqOf('passkey.added')],
  ['a removed entry', 'DELETE FROM ledger WHERE seq = 3', 3],
  ['a gap that was closed', 'DELETE FROM ledger WHERE seq = 3; UPDATE ledger SET seq = seq - 1 WHERE seq > 3', 3],
  [
    'two that changed places',
    'UPDATE ledger SET seq = -seq WHERE seq IN (3, 4); UPDATE ledger SET seq = 7 + seq WHERE seq < 0',
    3,
  ],
  ['one put in front', 'INSERT INTO ledger SELECT 0, entry, hash FROM ledger WHERE seq = 1', 0],
  [
    'one added at the end',
    `INSERT INTO ledger SELECT ${head.seq + 1}, entry, hash FROM ledger WHERE seq = 1`,
    head.seq + 1,
  ],
  ['a removed last entry', cutEnd, head.seq],
  ['a head that was moved back', cutEnd + moveHeadBack, head.seq - 1],
  ['a removed head', 'DELETE FROM ledger_head', head.seq],
  ['keys that were removed behind its back', "DELETE FROM settings WHERE name = 'passkeys'", head.seq],
])('%s is found, also once more has been recorded', async (_what, sql, seq) => {
  expect(await verdictAfter(sql)).toMatchObject({ intact: false, fault: { seq } });
  const thenMore = (core) => {
    core.store.db.exec(sql);
    recordMore(core, 2);
  };
  expect((await verdictAfter(thenMore)).intact).toBe(false);
});

test("a chain rewritten with the folder's key is found by an exported head", async () => {
  for (const change of [(all) => all.slice(0, -1), (all) => all.with(-1, { ...all.at(-1), subject: 'other' })]) {
    expect((await verdictAfter(rewrite(change))).intact).toBe(true);
    expect((await verdictAfter(rewrite(change), head)).fault.seq).toBe(head.seq);
  }
});

test.each([
  ['moved to another request', (facts) => Object.assign(facts.statement, { request: 'POST /api/links' }), /challenge/],
  ['damaged', (facts) => Object.assign(facts.assertion, { authenticatorData: withNewCounter(facts) }), /not match/],
  ['by an unknown key', (facts) => Object.assign(facts, { key: 'other' }), /not enrolled/],
])('in a rewritten chain, a signature that is %s is found', async (_what, change, problem) => {
  const seq = seqOf('passkey.signed');
  const { fault } = await verdictAfter(rewrite((all) => change(all[seq - 1].facts) && all));
  expect(fault).toEqual({ seq, code: 'signature', problem: expect.stringMatching(problem) });
});

test('a bad signature is named before a later fault of the same batch', async () => {
  const seq = seqOf('passkey.signed');
  const verdict = await verdictAfter((core) => {
    rewrite((all) => Object.assign(all[seq - 1].facts.statement, { nonce: 'other' }) && all)(core);
    core.store.db.exec(`DELETE FROM ledger WHERE seq = ${seq + 2}`);
  });
  expect(verdict).toMatchObject({ entries: seq - 1, signatures: 0, fault: { seq, code: 'signature' } });
});

function withNewCounter({ assertion }) {
  return Buffer.from(assertion.authenticatorData, 'base64url').fill(7, 33, 37).toString('base64url');
}

test('an approval that nobody signed is found', async () => {
  const forge = ({ ledger }) =>
    ledger.record({ event: 'approval.approved', actor: 'owner', subject: '', facts: { id: 'x' } });
  expect((await verdictAfter(forge)).fault).toEqual({
    seq: head.seq + 1,
    code: 'signature',
    problem: expect.stringMatching(/signature/),
  });
});

test('a head is read as text or as JSON', () => {
  for (const text of [` ${head.seq}:${head.hash}\n`, JSON.stringify(head), JSON.stringify(head, null, 2)]) {
    expect(parseHead(text)).toEqual(head);
  }
  for (const text of ['', '5:', `0:${head.hash}`, head.hash]) expect(parseHead(text)).toBeUndefined();
});
