import { installSystemPackages } from '../scripts/setup/system.js';
import { startStage, text } from '../src/features/links/test/guest-page/stage.ts';
import { type Benchmark, interleave } from './support/measure.ts';
import { slowestKey, timeOf } from './support/pages.ts';

const FRAME = 1000 / 60;
/** From here on, a browser counts a task as long. */
const LONG_TASK = 50;

const rows = Array.from({ length: 10_000 }, (_, id) => ({
  id,
  name: `Item ${(id * 7919) % 10_000}`,
  price: (id % 997) / 4,
  inStock: id % 3 > 0,
  note: 'A short remark about this item',
}));
const results = {
  '5 MB of text': text('A line of a long report.\n'.repeat(200_000)),
  'A table of 10,000 rows': { ...text(JSON.stringify({ rows })), structuredContent: { rows } },
};

export default (async ({ quick }) => {
  installSystemPackages(['chromium']);
  const stage = await startStage();

  async function visit(result: object): Promise<Record<string, number>> {
    const page = await stage.open((await stage.share()).url);
    stage.tell('show', 'result', result);
    await page.getByRole('textbox').fill('show');
    const shown = await timeOf(page, 'form button[type=submit]', '.result-foot');
    const times = { shown, typing: await slowestKey(page, 'textarea') };
    if (await page.locator('table').count()) {
      const sorting = await timeOf(page, 'th:nth-child(2) button', '[aria-sort]');
      Object.assign(times, { sorting, searching: await slowestKey(page, '[type=search]') });
    }
    await stage.dismissGuests();
    return times;
  }

  const contenders = Object.entries(results).map(([name, result]) => [name, () => visit(result)]);
  const times = await interleave(quick ? 1 : 5, Object.fromEntries(contenders));
  const table = times['A table of 10,000 rows'];
  return [
    ...Object.keys(results).flatMap((name) => [
      { name: `${name}, from the click until shown`, ours: times[name].shown, unit: 'ms' },
      { name: `${name}, slowest key in the form above it`, ours: times[name].typing, unit: 'ms', limit: FRAME },
    ]),
    { name: 'A table of 10,000 rows, sorted by text', ours: table.sorting, unit: 'ms' },
    { name: 'A table of 10,000 rows, slowest key in its search', ours: table.searching, unit: 'ms', limit: LONG_TASK },
  ];
}) satisfies Benchmark;
