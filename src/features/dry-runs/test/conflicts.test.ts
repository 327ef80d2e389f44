import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { approve, enrolAgent, nextRequest } from '../../../../test/support/agent.ts';
import { snapshot } from './operations.ts';
import { openStage } from './stage.ts';

const stage = await openStage();
const conflicts = async (run) =>
  Object.fromEntries((await run.changes()).map(({ path, conflict }) => [path, conflict]));
/** A first command may have read anything. A copy takes in the owner's edits only when it is made again. */
const goOn = (run) => run.confinement === 'copy' && run.call('POST', '/discard');

describe.each([false, true])("the owner's edit (copy: %s)", (copy) => {
  test('before the agent writes a file whole is a conflict, and so is a deletion', async () => {
    const run = await stage.dryRun(
      'mkdir swapped ../$$; echo 2 > ../$$/file; ln -s ../$$ other; seq 9 | tee edited deleted untouched swapped/file',
      { copy },
    );
    await run.shell('cat edited deleted');
    await run.owner('echo mine | tee -a edited made; rm -r deleted swapped; mv "$(readlink other)" swapped');
    await goOn(run);
    await run.shell('seq 8 | tee edited deleted untouched swapped/file new; rm made');
    const edited = {
      edited: 'edited_first',
      deleted: 'edited_first',
      made: 'edited_first',
      'swapped/file': 'edited_first',
    };
    expect(await conflicts(run)).toEqual({ ...edited, new: undefined, untouched: undefined });
    expect((await run.apply()).applied).toEqual(['new', 'untouched']);
    expect(await run.owner('tail -qn1 edited made; test ! -e deleted')).toBe('mine\nmine\n');
  });

  test('that was merged is still guarded, and what apply and undo wrote is none', async () => {
    const run = await stage.dryRun('seq 20 | tee merged plain gone', { copy });
    await run.shell('sed -i 1s/^/agent/ merged plain; rm gone; mkdir new; echo 1 > new/file');
    await run.owner('echo mine >> merged');
    expect(await run.apply()).toMatchObject({ merged: ['merged'], conflicts: [] });
    await run.call('POST', '/undo');
    expect((await run.apply()).conflicts).toEqual([]);
    for (const isAfresh of [false, true]) {
      if (isAfresh) await run.call('POST', '/discard');
      await run.shell('seq 5 | tee merged plain gone new/file');
      expect(await conflicts(run)).toEqual({
        merged: 'edited_first',
        plain: undefined,
        gone: undefined,
        'new/file': undefined,
      });
    }
  });

  test('that deletes a file during a command is not taken back', async () => {
    const run = await stage.dryRun('seq 20 > notes', { copy });
    const slow = run.shell(
      'mkfifo /tmp/go; text=$(cat notes); touch ready; cat /tmp/go; echo "$text" > draft; mv draft notes; echo 1 >> notes',
    );
    await expect.poll(() => run.byPath()).toHaveProperty('ready');
    await run.owner('rm notes');
    await Promise.all([slow, run.shell('echo > /tmp/go')]);
    expect((await run.apply()).conflicts).toMatchObject([{ path: 'notes' }]);
    expect(snapshot(run.root)).not.toHaveProperty('notes');
  });
});

test('a file that the owner made and deleted since the start is not brought back either', async () => {
  const run = await stage.dryRun();
  await run.owner('mkdir folder; echo 1 > folder/file');
  await run.shell('cat folder/file');
  await run.owner('rm -r folder');
  await run.shell('mkdir folder; echo 2 | tee folder/file folder/new');
  expect(await conflicts(run)).toEqual({ 'folder/file': 'edited_first', 'folder/new': undefined });
});

test("only a look applies over the owner's edit: not --yes, and not an approval", async () => {
  const run = await stage.dryRun('echo 1 | tee a b');
  await run.owner('echo mine | tee -a a b');
  await run.shell('echo agent | tee a b');
  const agent = await enrolAgent(stage.service);
  await agent.api('POST', `/ghost/${run.id}/ask`, { action: 'apply' });
  await approve(stage.service, await nextRequest(stage.service)).catch((refusal) => refusal);
  const ghost = (...words) => stage.ghost(run.root, words);
  expect(await ghost('apply', '--yes')).toMatchObject({ code: 1, stdout: expect.stringContaining('Left alone: a') });
  expect(await run.owner('cat a b')).toBe('1\nmine\n'.repeat(2));

  const shownId = async () => /-mine\n\+agent.*--reviewed (\S+)/s.exec((await ghost('diff', 'a')).stdout)[1];
  const stale = await shownId();
  await run.shell('echo more >> a');
  expect((await ghost('apply', '--yes', '--reviewed', stale)).stderr).toContain('Look at them again');
  expect((await ghost('apply', 'a', '--yes', '--reviewed', await shownId())).code).toBe(0);
  await run.call('POST', '/undo');
  expect(await conflicts(run)).toEqual({ a: 'edited_first', b: 'edited_first' });

  const answers = ['Include it', 'Apply 1'].map(
    (text) => `until grep -q '${text}' ../typed; do sleep 0.05; done; echo y`,
  );
  await run.owner(
    `: > ../typed; (${answers.join('; ')}) | script -qefc 'node ${stage.cliPath} ghost apply b' ../typed`,
  );
  expect(await run.owner('cat a b; grep -c -e -mine ../typed')).toBe('1\nmine\nagent\n1\n');
});

describe.each([false, true])('a SQLite database (copy: %s)', (copy) => {
  const python = (lines) => `python3 -c "import os, sqlite3; db = sqlite3.connect('app'); ${lines}"`;
  const sql = (text) => python(`db.executescript('${text}'); db.close()`);
  /** The program dies, and leaves its log behind. */
  const sqlCutShort = (text) => python(`db.executescript('${text}'); os._exit(0)`);
  const create = (mode) => sql(`PRAGMA journal_mode = ${mode}; CREATE TABLE notes (text)`);
  const migration = 'ALTER TABLE notes ADD tag; CREATE TABLE tags (name)';
  const insert = 'INSERT INTO notes (text) VALUES (1)';
  const contents = (run) =>
    run.owner(
      python(
        "print(*(db.execute(q).fetchone()[0] for q in ['PRAGMA integrity_check', 'SELECT count(*) FROM sqlite_master', 'SELECT count(*) FROM notes']))",
      ),
    );
  async function whileOpen(run, text, work) {
    const app = new Database(join(run.root, 'app'));
    app.exec(text);
    await work().finally(() => app.close());
  }

  test('that the real app has open and has written to is left alone', async () => {
    const run = await stage.dryRun(create('WAL'), { copy });
    await run.shell(sql(migration));
    await whileOpen(run, insert, async () => {
      expect(await run.changes()).toMatchObject([{ path: 'app', risk: 'high', conflict: 'database_in_use' }]);
      expect((await run.apply()).applied).toEqual([]);
    });
    expect(await conflicts(run)).toEqual({ app: 'both_changed' });
    expect(await contents(run)).toBe('ok 1 1\n');
  });

  test('that is open with no lock is neither replaced nor restored', async () => {
    const run = await stage.dryRun(create('DELETE'), { copy });
    await run.shell(sql(migration));
    // A user is not shown another's open files, so this app is the owner's own.
    const whileIdle = (verb) => run.owner(`exec 3<>app; node ${stage.cliPath} ghost ${verb} 2>&1 3>&- || :`);
    expect(await whileIdle('apply --yes')).toContain('Left alone: app (a program has this database open)');
    await run.apply();
    expect(await whileIdle('undo')).toContain('Nothing was undone. app is in use');
    expect(await contents(run)).toBe('ok 2 0\n');
  });

  test("is one item with its log, and never meets a log of the owner's", async () => {
    const run = await stage.dryRun(create('WAL'), { copy });
    await run.shell(sqlCutShort(migration));
    expect(await run.changes()).toMatchObject([{ path: 'app', change: 'modified', reason: 'database' }]);
    await run.apply();
    expect(Object.keys(snapshot(run.root))).toEqual(['app', 'app-shm', 'app-wal']);
    await run.call('POST', '/undo');
    await run.shell(sql('SELECT * FROM tags'));
    await run.apply();
    await run.owner(sqlCutShort(insert));
    await expect(run.call('POST', '/undo')).rejects.toThrow('later changes to app');

    const other = await stage.dryRun(create('WAL'), { copy });
    await other.shell(sql(migration));
    await other.owner(sqlCutShort(insert));
    expect((await other.apply()).conflicts).toEqual([{ path: 'app', conflict: 'both_changed' }]);
    expect([await contents(run), await contents(other)]).toEqual(['ok 2 1\n', 'ok 1 1\n']);
  });
});

test("one look settles all that the owner's install touched first", async () => {
  const run = await stage.dryRun();
  await run.owner('mkdir node_modules; echo mine | tee notes node_modules/a node_modules/b');
  await run.shell('echo agent | tee notes node_modules/a node_modules/b');
  const ghost = (...words) => stage.ghost(run.root, words);
  const shownId = async () => /You changed node_modules after.*--reviewed (\S+)/.exec((await ghost('diff')).stdout)[1];
  expect((await ghost('diff', '--stat')).stdout).toMatch(/folded +node_modules +2 changes, CONFLICT/);
  const stale = await shownId();
  await run.shell('echo later > node_modules/b');
  expect((await ghost('apply', '--yes', '--reviewed', stale)).stderr).toContain('Look at them again');
  await ghost('apply', '--yes', '--reviewed', await shownId());
  expect(await run.owner('cat notes node_modules/*')).toBe('mine\nagent\nlater\n');
});

describe('no action takes more than was shown', () => {
  test('off keeps the undo, and passes nothing else to the next dry run', async () => {
    const run = await stage.dryRun('echo old > file');
    await run.call('PUT', '/allowed', { hosts: ['registry.invalid'] });
    await run.shell('echo new > file');
    await run.apply();
    const ghost = (...words) => stage.ghost(run.root, words);
    expect(await ghost('off')).toMatchObject({ code: 0, stdout: expect.stringContaining('can still take back') });
    expect((await ghost('on', '--json')).json).toMatchObject({ allowed: { hosts: [] }, undoable: { changes: 1 } });
    await ghost('off');
    await ghost('undo');
    expect(snapshot(run.root)).toEqual({ file: 'file 644 old\n' });
  });

  test('a later change, or a later apply, is neither dropped nor undone', async () => {
    const run = await stage.dryRun();
    await run.shell('echo 1 > a; echo 2 > b; echo 3 > c');
    const stale = await run.call('GET', '/changes');
    await run.apply(['a']);
    const { at } = (await run.call('GET')).undoable;
    await run.apply(['b']);
    await expect(run.call('POST', '/undo', { at })).rejects.toThrow('no longer the one');
    await expect(run.call('POST', '/off', { discard: true, version: stale.version })).rejects.toThrow('no longer');
    const { version } = await run.call('GET', '/changes');
    expect(await run.call('POST', '/off', { discard: true, version, undoAt: at })).toEqual({ kept: true });
    expect([await run.changes(), await run.call('POST', '/undo')]).toEqual([[], { restored: ['b'] }]);
  });
});

test.each([false, true])("a cache that the owner's tools rewrite stands in no way (copy: %s)", async (copy) => {
  const run = await stage.dryRun('mkdir __pycache__; echo 0 | tee app.py __pycache__/a __pycache__/b', { copy });
  await run.owner('echo mine > __pycache__/a');
  await goOn(run);
  await run.shell('echo 1 | tee app.py __pycache__/a __pycache__/b __pycache__/c __pycache__/d');
  await run.owner('echo mine | tee __pycache__/b __pycache__/c');
  expect(await run.apply()).toMatchObject({ applied: ['__pycache__/d', 'app.py'], conflicts: [] });
  await run.owner('echo again > __pycache__/d');
  await run.call('POST', '/undo');
  expect(await run.owner('cat app.py __pycache__/*')).toBe('0\nmine\nmine\nmine\n');
});
