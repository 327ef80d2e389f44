import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { script, snapshot } from './operations.ts';
import { openStage } from './stage.ts';

const stage = await openStage({
  before: `cat > fuse.cjs <<'END'\n${readFileSync(`${import.meta.dirname}/fuse.cjs`)}END`,
  env: (home) => ({ NODE_OPTIONS: `--require=${home}/fuse.cjs` }),
});
const setUp = 'mkdir -p gone/deep swapped; seq 9 | tee kept gone/deep/file swapped/file > file; ln -s kept link';
const work =
  'rm -r gone swapped file; mkdir -p file new/deep; echo 1 | tee -a kept swapped file/in new/deep/x; ln -sfn new link';

/** Whether the service was killed at its nth change to the disk, or got through. */
async function isKilledIn(run, nth, path, body, meanwhile = '') {
  await stage.shell(`echo ${nth} > fuse`);
  const isKilled = await run.call('POST', path, body).then(
    () => false,
    (error) => error instanceof TypeError || Promise.reject(error),
  );
  const between = snapshot(run.root);
  await run.owner(meanwhile);
  await stage.restart('SIGKILL');
  return { isKilled, between };
}

async function everything(run) {
  return { changes: (await run.changes()).map(({ id }) => ({ id })), confirmHighRisk: true };
}

test('kill -9 at any point of an apply or an undo leaves all or nothing', async () => {
  const [random, more] = fc.sample(script(10, 6), { seed: 8, numRuns: 2 });
  const [run, plain] = [await stage.dryRun(`${setUp}\n${random}`), await stage.folder(`${setUp}\n${random}`)];
  await Promise.all([run.shell(`${work}\n${more}`), stage.shell(`${work}\n${more}`, plain)]);
  const [nothing, all, request] = [snapshot(run.root), snapshot(plain), await everything(run)];
  const stride = Number(process.env.GHOST_STRIDE ?? 6);
  const halfway = [];
  for (let nth = 2, isKilled = true; isKilled; nth += stride) {
    const result = await isKilledIn(run, nth, '/apply', request);
    isKilled = result.isKilled;
    halfway.push(result.between);
    if (!isKilled || (await run.call('GET')).undoable) break;
    expect(snapshot(run.root)).toEqual(nothing);
    expect(await everything(run)).toEqual(request);
  }
  expect(snapshot(run.root)).toEqual(all);
  expect(halfway.some((seen) => !seen.gone && !seen['new/deep/x'])).toBe(true);

  const { isKilled, between } = await isKilledIn(run, 14, '/undo');
  expect(isKilled).toBe(true);
  expect([nothing, all]).not.toContainEqual(between);
  expect(snapshot(run.root)).toEqual(nothing);
  expect(await everything(run)).toEqual(request);
});

test('what a crash cut short stays as it is if the owner has edited on, until the owner decides', async () => {
  const run = await stage.dryRun('for name in a b c d; do echo old > $name; done');
  await run.shell('for name in a b c d; do echo new > $name; done');
  await run.apply();
  const { between } = await isKilledIn(run, '3 renameSync', '/undo', undefined, 'echo mine >> d');
  expect([between.a, between.c]).toEqual(['file 644 old\n', 'file 644 new\n']);
  await stage.restart();
  expect((await run.call('GET')).undoable).toMatchObject({ partial: true });
  expect(Object.keys(await run.byPath())).toEqual(['a', 'b']);
  expect(await run.owner('cat *; ls -A')).toBe('old\nold\nnew\nnew\nmine\na\nb\nc\nd\n');
  await run.owner('echo new > d');
  await run.call('POST', '/undo');
  expect(await run.owner('cat *')).toBe('old\n'.repeat(4));
});

test('a dry run outlasts kill -9 in mid-command, with its bases and settings', async () => {
  const run = await stage.dryRun('seq 20 > notes');
  await run.call('PUT', '/allowed', { hosts: ['registry.invalid'] });
  await run.shell('sed -i 1s/.*/agent/ notes; echo state > /tmp/shell');
  const cut = run.run('echo late > late; sleep 600').catch(() => 'cut');
  await expect.poll(() => snapshot(run.keptAt)).toHaveProperty('late', 'file 644 late\n');
  await stage.restart('SIGKILL');
  expect(await cut).toBe('cut');
  await run.owner("sed -i '$s/.*/owner/' notes");
  expect(await run.call('GET')).toMatchObject({ state: 'on', busy: false, allowed: { hosts: ['registry.invalid'] } });
  expect(await run.shell('cat /tmp/shell late')).toBe('state\nlate\n');
  expect(await run.apply()).toEqual({ applied: ['late', 'notes'], merged: ['notes'], conflicts: [] });
});
