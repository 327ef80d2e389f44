import { describe, expect, test } from 'vitest';
import { approve, enrolAgent, nextRequest } from '../../../../test/support/agent.ts';
import { hasFeatures } from '../../../../test/support/features.ts';
import { snapshot } from './operations.ts';
import { dryRunOf, openStage, runIn } from './stage.ts';

const stage = await openStage();
const { service } = stage;

describe('the command line', () => {
  test('takes a change from a dry run to the folder and back', async () => {
    const root = await stage.folder('mkdir src; echo 1 | tee src/a > b');
    const ghost = (...words) => stage.ghost(`${root}/src`, words);
    expect((await ghost('diff')).stderr).toContain('has no dry run');
    expect((await ghost('on', '--root', '..')).stdout).toContain('an overlay, confined by bubblewrap');
    await ghost('run', '--', 'sh', '-c', String.raw`printf '\033[2J2\n' | tee -a a ../b`);
    expect((await ghost('diff', '--json')).json).toMatchObject([
      { path: 'b', change: 'modified', risk: 'low' },
      { path: 'src/a' },
    ]);
    expect((await ghost('diff', 'a')).stdout).toContain('+++ b/src/a\n@@ -1,1 +1,2 @@\n 1\n+\uFFFD[2J2\n');
    expect((await ghost('apply')).stderr).toContain('add --yes');
    expect((await ghost('apply', 'a', 'typo', '--yes')).stderr).toContain('no change to src/typo');
    expect((await ghost('apply', './a', '--yes', '--json')).json.applied).toEqual(['src/a']);
    expect((await ghost('undo', '--json')).json).toEqual({ restored: ['src/a'] });
    expect(await ghost('off')).toMatchObject({ code: 1, stderr: expect.stringContaining('has 2 changes') });
    await ghost('off', '--keep');
    expect((await ghost('run', 'true')).stderr).toContain('is off');
    expect((await ghost('ui', '--json')).json.url).toMatch(/#ticket=.*&to=%2Fdry-runs%2F/);
    expect((await ghost('discard', '--yes')).stdout).toBe('Discarded 2 changes.\n');
    expect((await ghost('off', '--json')).json).toEqual({ kept: false });
    expect(snapshot(root)).toEqual({ src: 'folder 755', 'src/a': 'file 644 1\n', b: 'file 644 1\n' });
  });

  test('passes on input, output, exit codes, a terminal and allowed keys', async () => {
    const { root } = await stage.dryRun();
    const run = (script, options) => stage.ghost(root, ['run', '--', 'sh', '-c', script], options);
    const input = 'line\n'.repeat(400_000);
    expect(await run('cat /dev/stdin; echo oops > /dev/stderr; exit 7', { input })).toEqual({
      code: 7,
      stdout: input,
      stderr: 'oops\n',
    });
    expect(await stage.ghost(root, ['run', '--', 'no-such-program'])).toMatchObject({
      code: 127,
      stderr: expect.stringContaining('not found'),
    });

    await stage.ghost(root, ['on', '--allow-key', 'MODEL_API_KEY']);
    const env = { MODEL_API_KEY: 'a', OTHER_TOKEN: 'b', DATABASE_URL: 'db://me:c@host', COLOUR: 'd' };
    expect((await run('echo $MODEL_API_KEY$OTHER_TOKEN$DATABASE_URL$COLOUR', { env })).stdout).toBe('ad\n');

    const typed = `stty rows 31 cols 97; node ${stage.cliPath} ghost run -- sh -c 'stty size; read word; echo got $word; exit 3'`;
    const terminal = await stage.exec(['script', '-qefc', typed, '/dev/null'], { cwd: root, input: 'hello\n' });
    expect(terminal).toMatchObject({ code: 3, stdout: expect.stringMatching(/31 97.*got hello/s) });
  });

  test("with a terminal, keeps the caller's shell and each byte of output, and restores the terminal", async () => {
    const { root } = await stage.dryRun();
    const typed = `SHELL=/bin/zsh node ${stage.cliPath} ghost run -- sh -c 'stty -opost; echo $SHELL'; echo after`;
    const { stdout } = await stage.exec(['script', '-qefc', typed, '/dev/null'], { cwd: root });
    expect(stdout).toMatch(/\/bin\/zsh\n.*after\r\n/s);
  });

  test("makes files as private as the caller's umask asks", async () => {
    const run = await stage.dryRun();
    await run.owner(`umask 077; node ${stage.cliPath} ghost run -- touch private`);
    await run.apply();
    expect(snapshot(run.root)).toEqual({ private: 'file 600 ' });
  });

  test('says so when the current folder has been deleted', async () => {
    const typed = `mkdir gone; cd gone; rmdir ../gone; node ${stage.cliPath} ghost undo`;
    expect((await stage.exec(['sh', '-c', typed])).stderr).toContain('current folder has been deleted');
  });

  test("leaves out git's settings whole, and passwords under other names", async () => {
    const { root } = await stage.dryRun('git init -q');
    const env = {
      GIT_CONFIG_COUNT: '1',
      GIT_CONFIG_KEY_0: 'http.extraHeader',
      GIT_CONFIG_VALUE_0: 'Authorization: Bearer marker',
      MYSQL_PWD: 'marker',
      PIP_INDEX_URL: 'https://marker@example.invalid/simple',
    };
    const result = await stage.ghost(root, ['run', '--', 'sh', '-c', 'env; git status'], { env });
    expect(result).toMatchObject({ code: 0, stdout: expect.not.stringContaining('marker') });
  });

  test("changes the project's dry run from a subfolder, and hides a path from then on", async () => {
    const run = await stage.dryRun('mkdir src; touch .env; echo marker > ../notes');
    const on = (...words) => stage.ghost(`${run.root}/src`, ['on', ...words]);
    await on('--show', '../../notes');
    expect(await run.shell('cat ../notes; sleep 600 >/dev/null 2>&1 &')).toBe('marker\n');
    expect((await on('--hide', 'typo')).stderr).toContain('no typo to hide');
    expect((await on('--hide', '../.env')).stderr).toContain('sees all of its own folder');
    expect((await on('--hide', '../../notes', '--yes', '--json')).json.id).toBe(run.id);
    expect((await run.run('cat ../notes')).stdout).toBe('');
  });

  test("verifies with the real folder's command, once that exact one is approved", async () => {
    const run = await stage.dryRun(
      String.raw`printf '# the tests\r\n\r\ngrep good state\r\n' > .ghost-run-test; echo bad > state`,
    );
    const verify = (words, env) => stage.ghost(run.root, ['verify', ...words], { env });
    expect((await verify([])).stderr).toContain('"grep good state" is not approved');
    expect(await verify(['--yes'])).toMatchObject({ code: 1, stdout: 'FAIL (exit code 1): grep good state\n' });
    await run.shell('echo good > state; echo false > .ghost-run-test');
    expect(await verify([])).toMatchObject({ code: 0, stdout: 'good\nPASS: grep good state\n' });
    expect((await verify([], { GHOST_RUN_TEST: 'true' })).stderr).toContain('"true" is not approved');
  });
});

describe('an agent', async () => {
  const agent = await enrolAgent(service);
  const agree = async () => approve(service, await nextRequest(service));

  test('runs commands in its own dry run, and must ask for the rest', async () => {
    const root = await stage.folder('echo true > .ghost-run-test');
    const run = dryRunOf(stage, await agent.api('POST', '/ghost', { root, scope: 'chat' }));
    const ask = (request) => agent.api('POST', `/ghost/${run.id}/ask`, request);
    await runIn(service, run.id, { door: 'agent', key: agent.key, command: ['touch', 'one', 'two'], keepWarm: true });
    for (const route of ['apply', 'discard', 'off', 'undo', 'verify']) {
      await expect(agent.api('POST', `/ghost/${run.id}/${route}`, {})).rejects.toMatchObject({ code: 'not_found' });
    }
    await expect((await enrolAgent(service, 'other')).api('GET', `/ghost/${run.id}`)).rejects.toMatchObject({
      code: 'not_found',
    });

    await ask({ action: 'apply' });
    await run.shell('echo later > two');
    await agree();
    await expect.poll(async () => (await run.call('GET')).failure).toContain('moved on');
    expect(Object.keys(snapshot(root))).toEqual(['.ghost-run-test']);

    await ask({ action: 'apply', paths: [`${root}/one`] });
    expect((await agree()).action).toMatchObject({ files: ['one'], highRisk: [] });
    await expect.poll(() => Object.keys(snapshot(root))).toEqual(['.ghost-run-test', 'one']);

    await ask({ action: 'allow', hosts: ['Registry.invalid'] });
    await agree();
    await ask({ action: 'verify' });
    await agree();
    await expect
      .poll(() => run.call('GET'))
      .toMatchObject({ allowed: { hosts: ['registry.invalid'] }, verdict: { outcome: 'passed' } });
    expect(await ask({ action: 'verify' })).toMatchObject({ verdict: { outcome: 'passed' } });

    await ask({ action: 'off' });
    await agree();
    await expect.poll(async () => (await run.call('GET')).state).toBe('off');
    expect(await run.changes()).toMatchObject([{ path: 'two' }]);
    await expect(agent.api('POST', '/ghost', { root, unconfined: true })).rejects.toMatchObject({ code: 'unanswered' });
    await service.owner('POST', `/approvals/${(await nextRequest(service)).id}/deny`);
  });

  if (hasFeatures('secrets'))
    test('with only tools needs the loan of a folder, and reads no secret', async () => {
      await service.owner('PUT', '/secrets/DEPLOY', { value: 'a-long-secret-value' });
      const folder = await stage.folder('echo a-long-secret-value > settings');
      const call = (name, input) => agent.api('POST', '/calls', { name, arguments: { folder, ...input } });
      const command = 'tee copy < settings';
      expect((await call('dry_run_exec', { command })).content[0].text).toContain('unanswered');
      await agree();
      expect((await call('dry_run_exec', { command })).structuredContent).toMatchObject({
        exitCode: 0,
        output: '«secret:DEPLOY»\n',
      });
      expect((await call('dry_run_changes', { path: 'copy' })).structuredContent.hunks[0].lines).toEqual([
        '+«secret:DEPLOY»',
      ]);
      const slow = await call('dry_run_exec', { command: 'sleep 600', timeoutSeconds: 1 });
      expect(slow.structuredContent).toMatchObject({ exitCode: 137, timedOut: true });
      await call('dry_run_ask', { action: 'discard' });
      await agree();
      await expect.poll(async () => (await call('dry_run_changes')).structuredContent.count).toBe(0);
    });
});
