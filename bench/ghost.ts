import { execFile } from 'node:child_process';
import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { runIn } from '../src/features/dry-runs/test/stage.ts';
import { root as checkout, startService, tempFolder } from '../test/support/service.ts';
import { type Benchmark, type Figure, interleave, milliseconds, WITHIN_A_FIFTH } from './support/measure.ts';

const exec = promisify(execFile);
const counted = (count: number): string => count.toLocaleString('en');

function project(files: number): string {
  const root = realpathSync(tempFolder());
  for (let index = 0; index < files; index++) {
    const folder = join(root, String(Math.floor(index / 100)));
    if (index % 100 === 0) mkdirSync(folder);
    writeFileSync(join(folder, `${index % 100}.txt`), `line of file ${index}\n`.repeat(40));
  }
  return root;
}

export default (async ({ quick }) => {
  const service = await startService();
  const rounds = quick ? 1 : 3;
  const files = quick ? 5000 : 50_000;
  const [large, small] = [project(files), project(files / 10)];
  const figures: Figure[] = [];
  // Unmounting an overlay syncs its disk, so no contender may inherit another's unwritten files.
  const timed = (work: () => Promise<unknown>): Promise<number> => exec('sync').then(() => milliseconds(work));

  async function begin(root: string) {
    const { id, confinement } = await service.owner('POST', '/ghost', { root });
    if (confinement !== 'overlay') throw new Error(`The dry run is a ${confinement}.`);
    return {
      call: (method: string, path: string, body?: object) => service.owner(method, `/ghost/${id}${path}`, body),
      async shell(script: string, keepWarm = false): Promise<void> {
        const { code, stdout, stderr } = await runIn(service, id, { command: ['sh', '-ec', script], keepWarm });
        if (code !== 0) throw new Error(stdout + stderr);
      },
    };
  }

  const start = await interleave(rounds, {
    async ours() {
      let run: Awaited<ReturnType<typeof begin>>;
      const on = await timed(async () => {
        run = await begin(large);
      });
      const [first, next] = [
        await milliseconds(() => run.shell('true')),
        await milliseconds(() => run.shell('true', true)),
      ];
      const warm = await milliseconds(() => run.shell('true', true));
      const rename = await milliseconds(() => run.shell(`perl -e 'rename 0, "moved" or die $!'`, true));
      await run.call('POST', '/off', { discard: true });
      return { on, ready: on + first, next, warm, rename };
    },
    peer: () => timed(() => exec('cp', ['-a', '--reflink=auto', large, join(tempFolder(), 'copy')])),
  });
  figures.push(
    {
      name: `Start a dry run on ${counted(files)} files, against cp -a`,
      ours: start.ours.on,
      peer: start.peer,
      unit: 'ms',
      target: 10,
    },
    { name: 'The same, until its first command has ended', ours: start.ours.ready, peer: start.peer, unit: 'ms' },
    { name: 'An empty command, with a new mount', ours: start.ours.next, unit: 'ms' },
    { name: 'An empty command, in a warm mount', ours: start.ours.warm, unit: 'ms' },
    { name: 'Rename a folder of 100 files', ours: start.ours.rename, unit: 'ms' },
  );

  const change = (root: string, folders: number, applies: boolean) => async () => {
    const run = await begin(root);
    await run.shell(`for n in $(seq 0 ${folders - 1}); do for file in $n/*; do echo more >> $file; done; done`);
    let changes: { id: string }[];
    const diff = await timed(async () => {
      ({ changes } = await run.call('GET', '/changes'));
    });
    if (changes.length !== folders * 100) throw new Error(`${changes.length} changes were listed.`);
    const request = { changes: changes.map(({ id }) => ({ id })) };
    const apply = applies ? await milliseconds(() => run.call('POST', '/apply', request)) : 0;
    await run.call('POST', '/off', { discard: true });
    return { diff, apply };
  };
  const diffs = await interleave(rounds, { few: change(large, 1, true), fewOfFew: change(small, 1, false) });
  const many = await change(large, files / 1000, true)();
  figures.push(
    {
      name: `Diff of 100 changes in ${counted(files)} files, against in a tenth of them`,
      ours: diffs.few.diff,
      peer: diffs.fewOfFew.diff,
      unit: 'ms',
      target: WITHIN_A_FIFTH,
    },
    { name: `Diff of ${counted(files / 10)} changes`, ours: many.diff, unit: 'ms' },
    { name: 'Apply 100 changes', ours: diffs.few.apply, unit: 'ms' },
    { name: `Apply ${counted(files / 10)} changes`, ours: many.apply, unit: 'ms' },
  );

  const sources = realpathSync(tempFolder());
  const parts = ['src', 'packs', 'examples', 'build', 'node_modules', 'package.json', 'tsconfig.json', 'scripts'];
  await exec('cp', ['-RH', ...parts.map((part) => join(checkout, part)), sources]);
  const build = 'node scripts/build.js';
  const builder = await begin(sources);
  const builds = await interleave(rounds, {
    ours: () => timed(() => builder.shell(build)),
    peer: () => timed(() => exec('sh', ['-ec', build], { cwd: sources })),
  });
  await builder.call('POST', '/off', { discard: true });
  return [
    ...figures,
    { name: "Sharelet's own build in a dry run, against outside one", ...builds, unit: 'ms', target: WITHIN_A_FIFTH },
  ];
}) satisfies Benchmark;
