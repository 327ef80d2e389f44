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
    const runs = openRunTable(store, links);
    await store.write(() => links.insert({ id: 'one', ...terms, ...counts }, {}));
    const endFirst = (ending) => runs.unfinished().length > 0 && runs.end(runs.unfinished()[0].seq, ending);
    const acts = {
      charge: (link, id) => runs.insert({ id: `run ${id}`, link, inputFingerprint: '', state: 'queued' }),
      end: () => endFirst(endingWith('cancelled')),
      refund: () => endFirst(refundWith('cancelled')),
      edit: (link) => links.update({ ...link, tokenEpoch: link.tokenEpoch + 1 }),
      purge: (link) => links.markPurged(link),
    };
    for (const [index, { act, ending }] of steps.entries()) {
      const written = store.write(() => {
        acts[act](links.find('one'), index);
        links.find('one');
        if (ending === 'thrown') throw new Error('undone');
      });
      // As a full disk does.
      if (ending === 'uncommitted') store.db.exec('ROLLBACK');
      await written.catch(() => {});
      expect(links.find('one')).toEqual(links.page({ show: 'all' })[0]);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
