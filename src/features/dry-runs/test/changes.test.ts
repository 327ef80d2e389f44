import { describe, expect, test } from 'vitest';
import { snapshot } from './operations.ts';
import { openStage } from './stage.ts';

const stage = await openStage();
const repository = 'seq 30 > notes; git init -q; git add .; git commit -qm first';
const reasons = async (run) => Object.fromEntries((await run.changes()).map(({ path, reason }) => [path, reason]));

describe('the list', () => {
  test('names each kind of change, and leaves out what was only touched', async () => {
    const run = await stage.dryRun('for name in edited gone moved mode swapped touched; do echo $name > $name; done');
    await run.shell(String.raw`echo more >> edited; rm gone swapped; mv moved there; chmod 600 mode; touch touched; mkdir empty
      ln -s edited swapped; printf '\211PNG\0' > shot.png; mkfifo pipe; echo x > "$(printf 'caf\351')"; echo x > closed; chmod 0 closed`);
    const changes = await run.byPath();
    expect(changes).not.toHaveProperty('touched');
    expect(changes).toMatchObject({
      edited: { change: 'modified', lines: { added: 1, removed: 0 }, risk: 'low' },
      gone: { change: 'deleted', risk: 'medium' },
      there: { change: 'renamed', from: 'moved' },
      mode: { change: 'mode', before: { mode: 0o644 }, after: { mode: 0o600 } },
      swapped: { change: 'replaced', after: { kind: 'symlink', target: 'edited' } },
      empty: { change: 'added', after: { kind: 'folder' } },
      pipe: { conflict: 'special_file' },
      closed: { conflict: 'unreadable' },
      'caf\uFFFD': { conflict: 'unreadable' },
    });
    const preview = await run.call('GET', `/changes/${changes['shot.png'].id}/after`);
    expect(preview).toEqual({ mimeType: 'image/png', base64: Buffer.from('\x89PNG\0', 'latin1').toString('base64') });
  });

  test('gives each risk its reason', async () => {
    const run = await stage.dryRun('mkdir old; for n in 1 2 3 4 5; do echo $n > old/$n; done; echo .env > .gitignore');
    await run.shell(`rm -r old; mkdir -p db/migrate .github .husky sub; seq 300 > big; ln -s ../.. sub/out; ln -s .. sub/up; ln -s up/.. sub/round
      for name in .env db/migrate/1.rb .github/ci.yml .husky/pre-push package.json .ghost-run-test run open; do echo x$name > $name; done
      echo 'password = "hunter22"' > settings.py; echo 'const key = keyOf(item);' > plain.js; chmod +x run; chmod o+w open`);
    expect(await reasons(run)).toMatchObject({
      '.env': 'secret_file',
      'settings.py': 'secret_content',
      'plain.js': 'ordinary',
      'db/migrate/1.rb': 'migration',
      '.github/ci.yml': 'build_config',
      '.husky/pre-push': 'git_hooks',
      '.ghost-run-test': 'dry_run_settings',
      'package.json': 'dependencies',
      'old/1': 'mass_delete',
      'sub/out': 'link_outside',
      'sub/up': 'ordinary',
      'sub/round': 'link_outside',
      run: 'executable',
      open: 'open_permissions',
      big: 'large',
    });
    expect((await run.changes()).filter(({ folded }) => folded)).toEqual([]);
  });

  test("folds by the real folder's patterns, however that file was saved", async () => {
    const run = await stage.dryRun(
      String.raw`printf '\357\273\277src/gen/\r\n# note\r\n*.log\r\n!keep.log\r\n' > .ghost-runignore`,
      { ignore: ['out'] },
    );
    await run.shell(`mkdir -p src/gen node_modules/a out; echo '*' >> .ghost-runignore
      for name in src/gen/a src/b x.log keep.log node_modules/a/test.pem out/c; do echo $name > $name; done`);
    const folded = (await run.changes()).flatMap(({ path, folded }) => (folded ? `${path} in ${folded}` : []));
    expect(folded).toEqual([
      'node_modules/a/test.pem in node_modules',
      'out/c in out',
      'src/gen/a in src/gen',
      'x.log in x.log',
    ]);
  });
});

describe('git', () => {
  test('looking is no change on either side, and a commit is one item', async () => {
    const run = await stage.dryRun(repository);
    await run.shell('touch notes; git status; git diff');
    expect(await run.changes()).toEqual([]);
    await run.owner('git commit -q --allow-empty -m second');
    await run.shell('echo more >> notes; git commit -qam third');
    await run.owner('touch notes; git status');
    expect(await reasons(run)).toEqual({ '.git': 'git_history', notes: 'ordinary' });
    const detail = await run.call('GET', `/changes/${(await run.byPath())['.git'].id}`);
    expect([detail.objects, JSON.stringify(detail.members)]).toEqual([3, expect.stringContaining('commit: third')]);
    await run.apply();
    expect(await run.owner('git fsck; git status -s; git log --format=%s')).toBe('third\nsecond\nfirst\n');
    await run.owner('git tag mine');
    await expect(run.call('POST', '/undo')).rejects.toThrow('later changes to .git');
    await run.owner('rm .git/refs/tags/mine');
    await run.call('POST', '/undo');
    expect(await run.owner('git fsck; git status -s; git log --format=%s')).toBe('second\nfirst\n');
  });

  test.each([false, true])("is left alone once the owner's refs have moved (copy: %s)", async (copy) => {
    const run = await stage.dryRun(repository, { copy });
    await run.shell('echo more >> notes; git commit -qam second');
    await run.owner('git tag mine');
    expect(await run.apply()).toEqual({
      applied: ['notes'],
      merged: [],
      conflicts: [{ path: '.git', conflict: 'refs_moved' }],
    });
    expect(await run.owner('git log --format=%s')).toBe('first\n');
  });

  test('hooks and configuration are high risks, and a nested repository shows its files', async () => {
    const run = await stage.dryRun(repository);
    await run.shell('echo true > .git/hooks/pre-commit; git init -q app; echo 1 > app/main.js');
    expect(await reasons(run)).toEqual({ '.git': 'git_hooks', 'app/.git': 'git_config', 'app/main.js': 'ordinary' });
    expect((await run.byPath())['app/main.js'].repository).toBe('app');
    const changes = (await run.changes()).map(({ id }) => ({ id }));
    await expect(run.call('POST', '/apply', { changes })).rejects.toMatchObject({ code: 'confirmation_required' });
    expect(snapshot(run.root)).not.toHaveProperty('app');
  });
});

describe('apply', () => {
  test("takes single hunks byte for byte, beside the owner's edits", async () => {
    const lines = (...changed) => `seq 30 | sed '${changed.join(';')};s/$/\\xe9\\r/' | head -c -2`;
    const run = await stage.dryRun(`${lines('')} > notes`);
    const holds = (...changed) => run.owner(`${lines(...changed)} | cmp - notes`);
    await run.shell(`${lines('1s/^/a/', '30s/^/z/')} > notes`);
    await run.owner(`${lines('15s/^/m/')} > notes`);
    const [{ id }] = await run.changes();
    await expect(run.call('POST', '/apply', { changes: [{ id, hunks: [2] }] })).rejects.toThrow('no such hunk');
    await run.call('POST', '/apply', { changes: [{ id, hunks: [1] }] });
    await holds('15s/^/m/', '30s/^/z/');
    expect(await run.changes()).toMatchObject([{ lines: { added: 1, removed: 1 } }]);
    await run.apply();
    await holds('1s/^/a/', '15s/^/m/', '30s/^/z/');
  });

  test('refuses bytes that were not reviewed', async () => {
    const run = await stage.dryRun();
    await run.shell('echo good > one; echo 2 > two');
    const changes = (await run.changes()).map(({ id }) => ({ id }));
    await run.shell('cp -p one /tmp/was; echo evil > one; touch -r /tmp/was one');
    await expect(run.call('POST', '/apply', { changes })).rejects.toMatchObject({ code: 'conflict' });
    expect(snapshot(run.root)).toEqual({});
  });

  test("leaves conflicts alone, keeps the owner's new files, and follows no symlink", async () => {
    const elsewhere = await stage.folder('echo 1 > file');
    const run = await stage.dryRun(
      'mkdir linked gone; for name in both deleted linked/file gone/file; do echo 1 > $name; done',
    );
    await run.shell('echo agent | tee both added linked/file linked/new; rm -r deleted gone');
    await run.owner(`echo owner | tee both added deleted gone/mine; rm -r linked; ln -s '${elsewhere}' linked`);
    await run.shell('true');
    const { applied, conflicts } = await run.apply();
    expect(applied).toEqual(['gone/file']);
    expect(Object.fromEntries(conflicts.map(({ path, conflict }) => [path, conflict]))).toEqual({
      added: 'both_changed',
      both: 'both_changed',
      deleted: 'both_changed',
      'linked/file': 'folder_replaced',
      'linked/new': 'folder_replaced',
    });
    expect(await run.owner('cat both added deleted gone/mine')).toBe('owner\n'.repeat(4));
    expect(snapshot(elsewhere)).toEqual({ file: 'file 644 1\n' });
  });

  test('a folder that was made under another name never hides what the owner puts in it', async () => {
    const long = 'é\n'.repeat(40);
    const run = await stage.dryRun(`mkdir '${long}'; echo 1 > '${long}/old'`);
    await run.shell(`mkdir draft; echo 1 > draft/file; mv draft final; rm -r '${long}'; mkdir '${long}'`);
    await run.apply();
    await run.owner('echo mine > final/mine');
    expect(await run.shell('cat final/mine')).toBe('mine\n');
    expect(await run.changes()).toEqual([]);
    expect(Object.keys(snapshot(run.root))).toEqual(['final', 'final/file', 'final/mine', long]);
  });

  test('does not trust a base that the owner changed while the command ran', async () => {
    const run = await stage.dryRun('seq 20 > notes');
    const slow = run.shell('mkfifo /tmp/go; text=$(cat notes); touch ready; cat /tmp/go; echo "$text agent" > notes');
    await expect.poll(() => run.byPath()).toHaveProperty('ready');
    await run.owner('sed -i 1s/^/owner/ notes');
    await Promise.all([slow, run.shell('echo > /tmp/go')]);
    expect((await run.apply()).conflicts).toEqual([{ path: 'notes', conflict: 'base_unknown' }]);
  });

  test('handles large files and write-protected folders, and an undo spares later edits', async () => {
    const run = await stage.dryRun(
      'head -c 5000000 /dev/urandom > large; mkdir locked; echo 1 > locked/old; chmod 555 locked',
    );
    const start = await run.owner('cksum large; stat -c %a locked; ls locked');
    await run.shell('echo more >> large; chmod u+w locked; mv locked/old locked/new; chmod u-w locked');
    await run.apply();
    expect(await run.owner('tail -c 5 large; stat -c %a locked; ls locked')).toBe('more\n555\nnew\n');
    await run.owner('echo 2 > locked/new');
    expect(await run.shell('cat locked/new')).toBe('2\n');
    await expect(run.call('POST', '/undo')).rejects.toThrow('later changes to locked/new');
    await run.owner('echo 1 > locked/new');
    await run.call('POST', '/undo');
    expect(await run.owner('cksum large; stat -c %a locked; ls locked')).toBe(start);
  });
});
