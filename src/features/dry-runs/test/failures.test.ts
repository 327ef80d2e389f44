import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { snapshot } from './operations.ts';
import { openStage } from './stage.ts';

const stage = await openStage({
  before: `cat > faults.cjs <<'END'\n${readFileSync(`${import.meta.dirname}/faults.cjs`)}END`,
  env: (home) => ({ NODE_OPTIONS: `--require=${home}/faults.cjs` }),
});
const paths = async (run) => (await run.changes()).map(({ path }) => path);

/** Lowers one of the service's own limits for as long as `work` takes. */
async function limited(resource, value, work) {
  const prlimit = `prlimit --pid ${stage.service.pid} --${resource}`;
  const usual = (await stage.shell(`${prlimit} --raw --noheadings -o SOFT`)).trim();
  await stage.shell(`${prlimit}=${value}:`);
  return work().finally(() => stage.shell(`${prlimit}=${usual}:`));
}

describe('a failed read', () => {
  test('for want of file descriptors is an error, and the work is still there afterwards', async () => {
    const run = await stage.dryRun('echo 1 > old', { copy: true });
    await run.changes();
    await run.shell('echo 1 > new');
    await expect.poll(async () => (await run.call('GET')).busy).toBe(false);
    await limited('nofile', 3, async () => {
      await expect(run.changes()).rejects.toThrow('EMFILE');
      await expect(run.call('GET')).rejects.toThrow('EMFILE');
      await expect(run.call('POST', '/off', {})).rejects.toThrow('EMFILE');
    });
    expect(await paths(run)).toEqual(['new']);
    await expect(run.call('POST', '/off', {})).rejects.toMatchObject({ code: 'confirmation_required' });
  });

  test('as a command starts ends neither the service nor the dry run', async () => {
    const run = await stage.dryRun();
    await run.shell('echo 1 > new');
    const failures = [];
    for (const spare of [2, 5, 8]) {
      const open = readdirSync(`/proc/${stage.service.pid}/fd`).length;
      await limited('nofile', open + spare, () => run.run('true').catch(({ message }) => failures.push(message)));
    }
    expect(failures.join()).toContain('spawn bwrap EMFILE');
    expect(await run.shell('cat new')).toBe('1\n');
  });

  test.each([false, true])('of a closed folder is listed, and not remembered (copy: %s)', async (copy) => {
    const run = await stage.dryRun('', { copy });
    await run.shell('mkdir closed; echo 1 > closed/work; chmod 0 closed');
    expect(await run.changes()).toMatchObject([{ path: 'closed', conflict: 'unreadable' }]);
    await stage.shell(`chmod 755 '${run.keptAt}/closed'`);
    expect(await run.apply()).toMatchObject({ applied: ['closed/work'], conflicts: [] });
  });

  test('on both sides does not pass for no change', async () => {
    const name = String.raw`"$(printf 'caf\351')"`;
    const run = await stage.dryRun(`echo 1 > ${name}`);
    await run.shell(`echo 2 > ${name}`);
    expect(await run.changes()).toMatchObject([{ conflict: 'unreadable' }]);
  });

  test("by tar does not hide a folder's deletions", async () => {
    const run = await stage.dryRun('mkdir folder; echo 1 > folder/old');
    stage.program('tar', 'echo "tar: ./folder: Warning: Cannot open: Too many open files in system" >&2');
    await run.shell('rm -r folder; mkdir folder');
    await expect(run.changes().finally(() => rmSync(join(stage.home, 'bin/tar')))).rejects.toThrow('Too many open');
    expect(await paths(run)).toEqual(['folder/old']);
  });

  test.each([false, true])('of lost files is never a list of deletions (copy: %s)', async (copy) => {
    const run = await stage.dryRun('echo 1 > file', { copy });
    await run.shell('echo 2 > file');
    await run.changes();
    await stage.shell(`rm -r '${run.keptAt}'`);
    await expect(run.changes()).rejects.toThrow('has lost its files');
    await run.call('POST', '/off', { discard: true });
  });
});

describe('with no room for a large file', () => {
  const full = (work) => limited('fsize', 5_000_000, work);

  test('an undo changes nothing, then or later', async () => {
    const run = await stage.dryRun('echo old | tee a b; truncate -s 6M large');
    await run.shell('echo new | tee a b; rm large');
    await run.apply();
    const applied = snapshot(run.root);
    await full(() => expect(run.call('POST', '/undo')).rejects.toThrow(/^Nothing was undone.*EFBIG/));
    expect(snapshot(run.root)).toEqual(applied);
    await run.owner('echo mine > a');
    await run.changes();
    await stage.restart();
    await run.shell('true');
    expect(snapshot(run.root)).toEqual({ ...applied, a: 'file 644 mine\n' });
    await run.owner('echo new > a');
    await run.call('POST', '/undo');
    expect(await run.owner('cat a b; stat -c %s large')).toBe('old\nold\n6291456\n');
  });

  test('an apply changes nothing, and can be repeated', async () => {
    const run = await stage.dryRun('echo old > a');
    await run.shell('echo new > a; truncate -s 6M large');
    await full(() => expect(run.apply()).rejects.toThrow(/^Nothing was applied.*EFBIG/));
    expect(snapshot(run.root)).toEqual({ a: 'file 644 old\n' });
    expect(await run.apply()).toMatchObject({ applied: ['a', 'large'], conflicts: [] });
  });
});

test.each([false, true])('whichever call on a file fails, no work is lost or half done (copy: %s)', async (copy) => {
  const setUp =
    'mkdir -p gone/deep swapped; seq 9 | tee kept merged gone/deep/file swapped/file > file; ln -s kept link';
  const work = `rm -r gone swapped file; mkdir -p file new/deep; ln -sfn new link
    echo 1 | tee -a kept merged swapped file/in; echo 'password = "hunter22"' > new/deep/x`;
  const fault = join(stage.home, 'fault');
  /** Resolves to the error if the fault was met and reported. */
  async function failing(nth, action) {
    await stage.shell(`echo ${nth} > fault`);
    return action()
      .then(
        () => undefined,
        (error) => error,
      )
      .finally(() => rmSync(fault));
  }
  async function begin() {
    const run = await stage.dryRun(setUp, { copy });
    await run.shell(work);
    await run.owner('sed -i 1s/^/owner/ merged');
    return run;
  }
  const model = await begin();
  const [nothing, listed] = [snapshot(model.root), await model.changes()];
  await model.apply();
  const all = snapshot(model.root);
  const request = { changes: listed.map(({ id }) => ({ id })), confirmHighRisk: true };
  const options = { seed: Number(process.env.GHOST_SEED ?? 8), numRuns: Number(process.env.GHOST_RUNS ?? 12) };
  const calls = (most) => fc.sample(fc.noBias(fc.nat(most)), options);

  const run = await begin();
  const errors = [];
  for (const nth of calls(80)) {
    errors.push(await failing(nth, async () => expect(await run.changes()).toEqual(listed)));
    expect(errors.at(-1)?.message ?? 'EIO').toContain('EIO');
  }
  expect(await run.changes()).toEqual(listed);
  for (const [path, from, to] of [
    ['/apply', nothing, all],
    ['/undo', all, nothing],
  ]) {
    const attempt = () => run.call('POST', path, path === '/apply' ? request : {});
    let isDone = false;
    for (const nth of calls(450).sort((a, b) => a - b)) {
      errors.push(await failing(nth, attempt));
      isDone = !errors.at(-1) || errors.at(-1).message.startsWith('Only a part');
      await run.changes();
      if (isDone) break;
      expect(snapshot(run.root), `${path} ${nth}`).toEqual(from);
    }
    if (!isDone) await attempt();
    const visible = Object.entries(snapshot(run.root)).filter(([name]) => !name.includes('.sharelet-'));
    expect(Object.fromEntries(visible)).toEqual(to);
  }
  expect(errors.filter(Boolean).length).toBeGreaterThan(options.numRuns);
  expect(await run.apply()).toMatchObject({ conflicts: [] });
  expect(snapshot(run.root)).toEqual(all);
});

test('a failure while an overlay is tried does not make the dry run a copy', async () => {
  const outcomes = new Set();
  for (let call = 0; call < 10; call++) {
    const root = await stage.folder();
    await stage.shell(`echo ${call} > fault`);
    const started = await stage.dryRun('', { root }).catch((refusal) => {
      expect(`${refusal.code}: ${refusal.message}`).toMatch(/^(conflict|internal): .*EIO/);
      return { confinement: 'refused' };
    });
    await stage.shell('rm fault');
    outcomes.add(started.confinement);
  }
  expect([...outcomes].filter((each) => each !== 'overlay')).toEqual(['refused']);
});

// Last, since it leaves the service stopped.
describe('a backup', () => {
  const cli = async (...words) => {
    const { stdout, ...result } = await stage.exec([process.execPath, stage.cliPath, ...words, '--json']);
    return { ...result, json: JSON.parse(stdout) };
  };
  const about = async ({ root }) => (await cli('doctor')).json.findings.filter(({ problem }) => problem.includes(root));

  test('brings dry runs back whole, and doctor names one that cannot work', async () => {
    for (const { id } of await stage.service.owner('GET', '/ghost'))
      await stage.service.owner('POST', `/ghost/${id}/off`, { discard: true });
    const setUp = 'mkdir folder; for name in applied edited deleted folder/old; do echo $name > $name; done';
    const runs = [await stage.dryRun(setUp), await stage.dryRun(setUp, { copy: true })];
    const [closed, start] = [await stage.dryRun(), snapshot(runs[0].root)];
    await closed.shell('touch file; chmod 0 file');
    for (const run of runs) {
      await run.shell('echo new | tee applied edited; rm -r deleted folder; mkdir folder; echo new > folder/new');
      await run.apply(['applied']);
    }
    const listed = await runs[0].changes();
    expect((await cli('backup', 'saved')).json.leftOut).toEqual([expect.stringContaining(closed.root)]);
    await stage.service.stop();
    await stage.shell('mv data/service lost; cp -a saved/service data');
    expect(await about(closed)).toMatchObject([{ problem: expect.stringContaining('has lost its files') }]);
    await stage.restart();
    await cli('resume', '--all');

    expect((await cli('doctor')).json.findings).toHaveLength(1);
    for (const run of runs) {
      expect(await run.changes()).toEqual(listed);
      expect(await run.shell('ls . folder')).toBe('.:\napplied\nedited\nfolder\n\nfolder:\nnew\n');
      await run.call('POST', '/undo');
      expect(snapshot(run.root)).toEqual(start);
      expect((await run.apply()).conflicts).toEqual([]);
    }
    expect((await stage.ghost(closed.root, ['diff'])).stderr).toContain('sharelet ghost discard');
    expect((await stage.ghost(closed.root, ['discard', '--yes'])).code).toBe(0);
    expect(await closed.shell('echo works')).toBe('works\n');

    await stage.service.stop();
    writeFileSync(join(dirname(closed.keptAt), 'bases.sqlite'), 'not a database'.repeat(99));
    await stage.shell(`mv '${runs[0].root}' moved`);
    expect((await cli('doctor')).json.findings.map(({ problem }) => problem)).toEqual([
      `${runs[0].root} is no longer there.`,
      expect.stringContaining(`${closed.root} cannot be read`),
    ]);
  });
});
