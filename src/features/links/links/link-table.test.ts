import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Store } from '../../../platform/store/store.ts';
import { migrations } from '../migrations.ts';
import { endingWith, refundWith } from '../runs/endings.ts';
import { openRunTable } from '../runs/run-table.ts';
import { openLinkTable } from './link-table.ts';

const terms = { toolId: 'a/b', holder: null, askedBy: null, title: '', description: '', localOnly: 0, confirmed: 0 };
const counts = { runsLimit: 99, ratePerMinute: 0, parallel: 1, askEachRun: 0, createdAt: 0, expiresAt: 0 };

test('a link in memory equals its row on disk after any writes, kept or undone', async () => {
  const step = fc.record({
    act: fc.constantFrom('charge', 'end', 'refund', 'edit', 'purge'),
    ending: fc.constantFrom('kept', 'kept', 'thrown', 'uncommitted'),
  });
  const property = fc.asyncProperty(fc.array(step, { maxLength: 30, size: 'max' }), async (steps) => {
    const store = new Store(':memory:', [{ name: 'links', migrations }]);
    const links = openLinkTable(store);
    let total = 0;
    const runs = openRunTable(store, links, { count: (_second, used) => (total += used) });
    await store.write(() => links.insert({ id: 'one', ...terms, ...counts }, {}));
    await runs.load(links.find('one'));
    const endFirst = (ending) => runs.unfinished().length > 0 && runs.end(runs.unfinished()[0], ending);
    const queued = {
      charge: (link, id) => runs.insert({ id: `run ${id}`, link, inputFingerprint: '', state: 'queued' }).saved,
      end: () => endFirst(endingWith('cancelled')),
      refund: () => endFirst(refundWith('cancelled')),
    };
    const direct = {
      edit: (link) => links.update({ ...link, tokenEpoch: link.tokenEpoch + 1 }),
      purge: (link) => links.markPurged(link),
    };
    for (const [index, { act, ending }] of steps.entries()) {
      const written = queued[act]
        ? queued[act](links.find('one'), index)
        : store.write(() => {
            direct[act](links.find('one'));
            links.find('one');
            if (ending === 'thrown') throw new Error('undone');
          });
      // As a full disk does.
      if (queued[act] && ending !== 'kept') store.queue.add('INSERT INTO runs (seq) VALUES (?)', 0);
      else if (ending === 'uncommitted') store.db.exec('ROLLBACK');
      await Promise.allSettled([written, store.queue.settled()]);

      const [onDisk, inMemory] = [openLinkTable(store).find('one'), links.find('one')];
      // A charge that was not saved leaves a gap in the numbers.
      expect(inMemory).toEqual({ ...onDisk, runsAdmitted: Math.max(inMemory.runsAdmitted, onDisk.runsAdmitted) });
      expect(links.page({ show: 'all' })).toEqual([inMemory]);
      const sums = store.db.prepare(`
        SELECT total(NOT refunded), (SELECT amount FROM totals WHERE name = 'execution'), coalesce(max(number), 0),
          count(ended_at) - (SELECT total(other) FROM usage) FROM runs`);
      expect(sums.raw().get()).toEqual([onDisk.runsUsed, total, onDisk.runsAdmitted, 0]);
      expect(total).toBe(onDisk.runsUsed);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
