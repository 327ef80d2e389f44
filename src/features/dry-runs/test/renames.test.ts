import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { snapshot } from './operations.ts';
import { openStage } from './stage.ts';

const stage = await openStage();
const tree = `mkdir -p old/deep/empty old/sealed other full/kept; echo 1 > old/file; echo 2 > old/deep/file
  echo 3 > old/sealed/file; echo 4 > other/file; ln -s file old/link; chmod 750 old/deep; chmod 444 old/sealed/file`;
const python = (code) => `python3 -c "import os; ${code}"`;
// Perl's `syscall` enters the kernel by itself, as a static Go or Rust program does.
const renameat2 = (flags) =>
  `perl -e 'my ($a, $b) = @ARGV; syscall(${{ x64: 316, arm64: 276 }[process.arch]}, -100, $a, -100, $b, ${flags}) == 0 or die $!'`;

test.each([
  ['Node', `node -e "fs.renameSync('old', 'new')"`],
  ['Python, from a folder that it holds open', python("os.rename('deep/', 'moved', src_dir_fd=os.open('old', 0))")],
  ['a bare system call', `${renameat2(1)} "$PWD/old" other/new`],
  ['an exchange', `${renameat2(2)} old other`],
  ['there and back', python("os.rename('old', 'new'); os.rename('new', 'old'); os.rename('other', 'old/deep/empty')")],
  ['a rename that must fail', `! ${renameat2(0)} old full 2> error; ! ${renameat2(0)} old old/deep/new 2>> error`],
  [
    'several at once',
    `node -e "for (const name of ['old/deep', 'other', 'full']) fs.promises.rename(name, name + '2')"`,
  ],
])('%s renames a folder as it does outside', async (_, script) => {
  const [run, outside] = [await stage.dryRun(tree), await stage.folder(tree)];
  const before = snapshot(run.root);
  await stage.shell(script, outside);
  await run.shell(script);
  expect([(await run.call('GET')).confinement, snapshot(run.root)]).toEqual(['overlay', before]);
  expect((await run.apply()).conflicts).toEqual([]);
  expect(snapshot(run.root)).toEqual(snapshot(outside));
});

test('git mv works at once, and is listed as renames', async () => {
  const run = await stage.dryRun('git init -q; mkdir a; echo 1 > a/file; git add .; git commit -qm one');
  expect(await run.run('git mv a b; git status --short')).toEqual({
    code: 0,
    stdout: 'R  a/file -> b/file\n',
    stderr: '',
  });
  expect(await run.byPath()).toMatchObject({ 'b/file': { change: 'renamed', from: 'a/file' } });
  await run.owner('echo mine > a/mine');
  await run.apply();
  expect(await run.owner('git status --short')).toBe('R  a/file -> b/file\n?? a/\n');
});

test('closed folders, odd names and times survive', async () => {
  const run = await stage.dryRun(`${tree}; touch "old/$(printf 'a\\nb\\377')"; touch -d @1000 old/file old/deep
    chmod 555 old/sealed; chmod 0 old/deep/empty`);
  const script = `${renameat2(0)} old new; ls -A . new | wc -l; cd new; stat -c %a sealed deep/empty; stat -c %Y file deep`;
  expect(await run.shell(script)).toBe('12\n555\n0\n1000\n1000\n');
  await run.owner('rm old/a*');
});

test('where renames cannot be watched, the dry run is a copy from the start', async () => {
  const addon = join(stage.home, '../program/node_modules/@koromix');
  renameSync(addon, `${addon}-away`);
  const run = await stage.dryRun(tree);
  await run.shell(`${renameat2(0)} old new`).finally(() => renameSync(`${addon}-away`, addon));
  expect(run).toMatchObject({ confinement: 'copy', fallback: { reason: 'folder_rename' } });
});

test('a process whose parent has gone can rename a folder, and is reaped', async () => {
  const run = await stage.dryRun(tree);
  const orphan = `(setsid sh -c 'sleep 0.2; exec ${python("os.rename('old', 'new')").replaceAll("'", "'\\''")}' & echo $! > /tmp/pid)`;
  const script = `${orphan}; while [ -e /proc/$(cat /tmp/pid) ]; do sleep 0.05; done; ls`;
  expect(await run.shell(script)).toBe('full\nnew\nother\n');
});
