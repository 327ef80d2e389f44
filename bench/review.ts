import { installPython } from '../scripts/setup/python.js';
import { dryRunOf, projectOf } from '../src/features/dry-runs/test/review/project.ts';
import { desktop } from '../test/support/browser.ts';
import { createHermes } from '../test/support/hermes.ts';
import { startService } from '../test/support/service.ts';
import { type Benchmark, type Figure, interleave, milliseconds } from './support/measure.ts';
import { slowestKey, startBrowser, timeOf, timeUntilShown } from './support/pages.ts';

/** From here on, a browser counts a task as long. */
const LONG_TASK = 50;

export default (async ({ quick }) => {
  const count = quick ? 200 : 5000;
  const [service, browser] = await Promise.all([startService(), startBrowser()]);
  const source = (file: number): string => `export const file${file} = ${file};\n`.repeat(30);
  const project = projectOf(
    Object.fromEntries(
      Array.from({ length: count }, (_, file) => [`src/part${file % 50}/file${file}.ts`, source(file)]),
    ),
  );
  const { id, run } = await dryRunOf(service, project);
  await run(`find src -type f -exec sed -i '15s/const/let/' {} +`);
  const first = await milliseconds(() => service.owner('GET', `/ghost/${id}/changes`));

  async function visit(): Promise<Record<string, number>> {
    const page = await browser.newPage(desktop);
    const address = `${await service.entryAddress()}&to=${encodeURIComponent(`/dry-runs/${id}`)}`;
    const shown = await timeUntilShown(page, address, ['.tree-file', '.lines ins']);
    await page.getByText(`of ${count.toLocaleString('en')} selected`).waitFor();
    const next = await page.locator('.tree-file').nth(5).getAttribute('title');
    const opening = await timeOf(page, `[title="${next}"]`, `[aria-label="${next}"] .lines ins`);
    const ticking = await timeOf(page, '.tree-top [type=checkbox]', '.decisions .primary:disabled');
    const filtering = await slowestKey(page, '.tree [type=search]', 'file123');
    await page.close();
    return { shown, opening, ticking, filtering };
  }

  const { times } = await interleave(quick ? 1 : 5, { times: visit });
  const name = `Review of ${count.toLocaleString('en')} changed files`;
  return [
    { name: `${name}, the first list after the command`, ours: first, unit: 'ms' },
    { name: `${name}, until the tree and a diff show`, ours: times.shown, unit: 'ms', limit: 1000 },
    { name: `${name}, opening another diff`, ours: times.opening, unit: 'ms', limit: 100 },
    { name: `${name}, clearing every tick`, ours: times.ticking, unit: 'ms', limit: LONG_TASK },
    { name: `${name}, slowest key in the filter`, ours: times.filtering, unit: 'ms', limit: LONG_TASK },
    ...(await inHermes(quick)),
  ];
}) satisfies Benchmark;

/** Hermes's own tools inside a dry run, against the same tools on the real disk. */
async function inHermes(quick: boolean): Promise<Figure[]> {
  installPython('hermes', 'test/hermes-requirements.txt');
  async function open(isDry: boolean) {
    const hermes = await createHermes({ service: await startService() });
    const session = await hermes.open({ cwd: projectOf({ 'a.txt': 'a\n' }).root });
    if (isDry && !(await session.slash('/ghost on')).includes('is on')) throw new Error('The dry run did not start.');
    return session;
  }
  const [dry, real] = await Promise.all([open(true), open(false)]);
  const calls = {
    'a command': ['terminal', { command: 'true' }],
    'writing 1 kB': ['write_file', { path: 'b.txt', content: 'some text\n'.repeat(100) }],
    'writing 1 MB': ['write_file', { path: 'b.txt', content: 'some text\n'.repeat(100_000) }],
  };
  const figures: Figure[] = [];
  for (const [name, [tool, args]] of Object.entries(calls)) {
    const time = (session) => () =>
      milliseconds(async () => {
        const { error } = JSON.parse(await session.call(tool, args, { task_id: 'timed' }));
        if (error) throw new Error(error);
      });
    const times = await interleave(quick ? 1 : 9, { ours: time(dry), peer: time(real) });
    figures.push({ name: `Hermes in a dry run, ${name}, against Hermes without one`, ...times, unit: 'ms' });
  }
  return figures;
}
