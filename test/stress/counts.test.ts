import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { guestOf, startService } from '../support/service.ts';
import { connectTally } from '../support/tally.ts';
import { crowdAt, isFull, isServed, roomy } from './crowd.ts';

const KILLS = isFull ? 40 : 3;

/** Each gives the rows in which a count differs from what it counts. */
const mismatches = [
  `SELECT id FROM links WHERE (runs_used, runs_admitted) <>
    (SELECT total(NOT refunded), coalesce(max(number), 0) FROM runs WHERE link = links.seq)`,
  "SELECT * FROM totals WHERE name = 'execution' AND amount <> (SELECT total(NOT refunded) FROM runs)",
  "SELECT * FROM totals WHERE name = 'result_bytes' AND amount <> (SELECT total(bytes) FROM results)",
  'SELECT 1 WHERE (SELECT total(succeeded + other) FROM usage) <> (SELECT count(ended_at) FROM runs)',
  'SELECT id FROM runs GROUP BY id HAVING count(*) > 1',
  `SELECT run FROM results WHERE bytes <> octet_length(guest_json) + coalesce(octet_length(owner_detail), 0) +
    (SELECT total(octet_length(text)) FROM result_parts WHERE run = results.run)`,
];

function rowsOf({ paths }, queries) {
  const db = new Database(paths.database, { readonly: true });
  const rows = queries.flatMap((query) => db.prepare(query).all());
  db.close();
  return rows;
}

test('a kill while large results are saved and purged leaves every count equal to its rows', {
  timeout: 600_000,
}, async () => {
  let service = await startService();
  const tally = await connectTally(service);
  const share = () => service.share('tally/echo', roomy);
  const crowd = crowdAt(await share(), { size: 16 });
  const text = 'x'.repeat(1_500_000);

  for (const delay of fc.sample(fc.nat(150), { seed: 3, numRuns: KILLS })) {
    const [filling, closing] = [await share(), await share()];
    for (let count = 0; count < 3; count++) await guestOf(closing.localUrl).run({ text });
    await isServed(crowd, 50);
    const cutShort = Promise.allSettled([
      ...[1, 2, 3].map(() => guestOf(filling.localUrl).run({ text })),
      service.owner('POST', `/links/${closing.id}/close`),
    ]);
    await sleep(delay);
    await service.stop('SIGKILL');
    await cutShort;
    expect(rowsOf(service, mismatches)).toEqual([]);
    service = await service.restart();
    for (const { id } of [filling, closing]) await service.owner('POST', `/links/${id}/close`);
  }
  await crowd.leave();
  await crowd.audit(service, { calls: () => tally.calls().filter((call) => call.text !== text) });
  await expect.poll(() => rowsOf(service, [...mismatches, 'SELECT run FROM result_parts'])).toEqual([]);
});
