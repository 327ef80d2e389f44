import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchChromium } from '../../../../../test/support/browser.ts';
import { openDesktop } from '../../../../../test/support/desktop.ts';
import { hasFeatures } from '../../../../../test/support/features.ts';
import { createHermes } from '../../../../../test/support/hermes.ts';
import { hermesTools } from '../../../../../test/support/hermes-version.ts';
import { atFileEnd, startService, tempFolder } from '../../../../../test/support/service.ts';
import { projectOf, startCounter } from './project.ts';

const home = tempFolder();
// A stand-in for the desktop's opener of addresses.
const programs = tempFolder();
writeFileSync(join(programs, 'xdg-open'), `#!/bin/sh\necho "$1" > ${programs}/opened\n`, { mode: 0o755 });
const service = await startService({ env: { HOME: home, GHOST_RUN_AI: '1', PATH: `${programs}:${process.env.PATH}` } });
const hermes = await createHermes({ service, env: { HOME: home } });
const project = projectOf({
  'sum.js': 'module.exports = (a, b) => a - b;\n',
  'test.js': "require('node:assert').equal(require('./sum.js')(1, 2), 3); console.log('sums are right');\n",
  'package.json': JSON.stringify({ scripts: { test: 'node test.js' } }),
  'old.txt': 'old\n',
  '.ghost-run-test': 'node test.js\n',
});
const pictureOf = () => project.shell('find . -type f -exec cksum {} + | sort');
const start = pictureOf();
const lasting = await hermes.open({ cwd: project.root });

const call = async (tool, args, ids = {}) => JSON.parse(await lasting.call(tool, args, { task_id: 'work', ...ids }));
const shell = (command, ids) => call('terminal', { command }, ids);
const dryRuns = async () => (await service.owner('GET', '/ghost')).filter(({ ended }) => !ended);
const changed = async ({ id }) => (await service.owner('GET', `/ghost/${id}/changes`)).changes.map(({ path }) => path);

async function approve(kind) {
  const [approval] = await service.owner('GET', '/approvals');
  expect(approval.kind).toBe(kind);
  await service.owner('POST', `/approvals/${approval.id}/approve`, { digest: approval.digest });
}

test('a real chat edits, deletes and tests, and nothing outside changes or is reached', async () => {
  const [outside, server] = [tempFolder(), await startCounter()];
  writeFileSync(join(hermes.home, 'note.txt'), 'for Hermes only');
  const on = await hermes.run(['ghost', 'on', '--root', project.root]);
  expect(on.stderr).toContain('covers every conversation of this Hermes profile');
  const homeBefore = readdirSync(home);

  const { results } = await hermes.chat([
    ['patch', { mode: 'replace', path: join(project.root, 'sum.js'), old_string: 'a - b', new_string: 'a + b' }],
    ['terminal', { command: 'rm old.txt && npm test', workdir: project.root }],
    ['terminal', { command: `echo x > $HOME/a; echo x > ${outside}/b; cat ${hermes.home}/note.txt; echo tried` }],
    ['write_file', { path: join(outside, 'c'), content: 'x' }],
    [
      'terminal',
      { command: `curl -s http://${server.host}/; curl -s --noproxy '' http://${server.host}/; echo tried` },
    ],
    ['execute_code', { code: `open('${outside}/d', 'w')` }],
  ]);

  expect(results[1]).toContain('sums are right');
  expect([results[2], results[4]]).toEqual([expect.stringContaining('tried'), expect.stringContaining('tried')]);
  expect(results[2]).not.toContain('for Hermes only');
  expect(results[5]).toContain('execute_code cannot be confined');
  expect([readdirSync(outside), readdirSync(home), server.visits, pictureOf()]).toEqual([[], homeBefore, [], start]);
  const [dryRun] = await dryRuns();
  expect((await changed(dryRun)).sort()).toEqual(['old.txt', 'sum.js']);
  expect(dryRun.blocked).toContainEqual(expect.objectContaining({ kind: 'tool', target: 'execute_code' }));
  expect(dryRun.blocked).toContainEqual(expect.objectContaining({ kind: 'network', target: server.host }));
  await service.owner('POST', `/ghost/${dryRun.id}/off`, { discard: true });
});

test('/ghost on says what is in force and what it covers', async () => {
  expect(await lasting.slash('/ghost')).toContain('No dry run is on');
  expect(await lasting.slash('/ghost on “/no such folder”')).toContain('/no such folder is not');
  expect(await lasting.slash('/ghost ON')).toMatch(
    /confined by bubblewrap.\nIt covers every conversation of this Hermes process/,
  );
  expect(await lasting.slash(`/ghost on ${tempFolder()}`)).toContain('Already on');
  expect(await lasting.slash('/ghost of')).toContain('Usage');
});

test('every tool sees the same files', async () => {
  expect((await call('read_file', { path: 'old.txt' })).content).toContain('old');
  await shell('echo newer > old.txt; mkdir sub; cd sub; export KEPT=yes; echo one > real; ln -s real link');
  expect((await call('read_file', { path: '../old.txt' })).content).toContain('newer');
  await call('read_file', { path: 'link' });
  await call('write_file', { path: 'link', content: 'through the link\n' });
  expect((await shell('echo $KEPT; cat real; readlink link')).output).toBe('yes\nthrough the link\nreal');

  const large = `${'é'.repeat(500)}\n`.repeat(1500);
  await call('write_file', { path: 'large.txt', content: large });
  expect((await shell('wc -c < large.txt; rm large.txt')).output).toBe(String(Buffer.byteLength(large)));

  const patch = '*** Begin Patch\n*** Add File: added.txt\n+a needle\n*** Delete File: real\n*** End Patch';
  expect((await call('patch', { mode: 'patch', patch })).success).toBe(true);
  expect(JSON.stringify(await call('search_files', { pattern: 'needle', path: project.root }))).toContain(
    'sub/added.txt',
  );

  const notebook = JSON.stringify({ cells: [{ cell_type: 'code', source: ['print(7)'] }] });
  await call('write_file', { path: 'n.ipynb', content: notebook });
  expect(await call('read_file', { path: 'n.ipynb' })).toMatchObject({
    extracted_document: true,
    content: expect.stringContaining('print(7)'),
  });
  expect((await shell('ls; cd ..')).output).toBe('added.txt\nlink\nn.ipynb');
  expect(pictureOf()).toBe(start);
});

test("Hermes's own checks still apply, in the foreground and the background", async () => {
  await lasting.python(`
import os
from tools import terminal_tool
os.environ['HERMES_INTERACTIVE'] = '1'
from tools import approval
approval.prompt_dangerous_approval = lambda *args, **kwargs: 'deny'`);
  for (const background of [false, true]) {
    expect(await call('terminal', { command: 'rm -r sub', background })).toMatchObject({ status: 'blocked' });
  }
  expect((await call('write_file', { path: '~/.ssh/config', content: 'x' })).error).toMatch(/denied/i);
  expect((await shell('ls -d sub')).output).toBe('sub');
});

if (hasFeatures('secrets'))
  test('a secret is masked and never lent', async () => {
    await service.owner('PUT', '/secrets/WORD', { value: 'purple-elephant' });
    expect((await shell('echo purple-ele""phant')).output).toBe('«secret:WORD»');
    expect((await shell('echo $WORD > leaked.txt')).error).toContain('No secret is lent inside a dry run');
  });

test('a pause stops the tools', async () => {
  await service.owner('PUT', '/pause', { paused: true });
  expect((await shell('echo x > paused.txt')).error).toMatch(/paused/i);
  await service.owner('PUT', '/pause', { paused: false });
});

test('a background process runs inside, takes input, and ends when killed', async () => {
  const started = await call('terminal', { command: 'read name; echo $name > typed.txt', background: true, pty: true });
  const process = (action, more) => call(hermesTools.process, { action, session_id: started.session_id, ...more });
  await process('submit', { data: 'hello' });
  expect(await process('wait', { timeout: 30 })).toMatchObject({
    exit_code: 0,
    command: expect.stringMatching(/^read name/),
  });
  expect((await shell('cat typed.txt')).output).toBe('hello');

  const { session_id } = await call('terminal', { command: 'echo up; sleep 600', background: true });
  await expect
    .poll(async () => (await call(hermesTools.process, { action: 'log', session_id })).output)
    .toMatch(/^up$/m);
  await call(hermesTools.process, { action: 'kill', session_id });
  await expect.poll(async () => (await dryRuns())[0].busy).toBe(false);
  expect((await call(hermesTools.process, { action: 'submit', session_id: 'proc_other', data: 'x' })).error).toContain(
    'not started in this dry run',
  );
  expect((await call('terminal', { command: 'sleep 600', timeout: 1 })).exit_code).toBe(124);
  expect(pictureOf()).toBe(start);
});

test("notes come from Hermes's model", async () => {
  hermes.model.reply = () => '```json\n{"0": "Looks fine."}\n```';
  const { notes } = await service.owner('POST', `/ghost/${(await dryRuns())[0].id}/notes`);
  expect(Object.values(notes)).toEqual(['Looks fine.']);
});

test("the desktop's pane opens the review", async () => {
  const [browser, backend] = await Promise.all([launchChromium(), hermes.serve()]);
  atFileEnd(() => browser.close());
  const { page, pane } = await openDesktop(browser, backend);
  await pane.getByRole('button', { name: `Review: ${project.root}` }).click();
  await expect.poll(() => readFileSync(join(programs, 'opened'), 'utf8')).toContain('#ticket=');
  await page.goto(readFileSync(join(programs, 'opened'), 'utf8').trim());
  await page.getByTitle('old.txt').waitFor();
  await page.close();
});

test('verify, apply, discard and off wait for the owner', async () => {
  expect(await lasting.slash('/ghost diff')).toMatch(/modified +old.txt[\s\S]*\+newer/);
  await lasting.slash('/ghost verify');
  await approve('dry_run_verify');
  await expect.poll(() => lasting.slash('/ghost status')).toContain('Verify failed (exit code 1): node test.js');

  expect(await lasting.slash('/ghost apply old.txt')).toContain("needs the owner's yes");
  expect(project.read('old.txt')).toBe('old\n');
  await approve('dry_run_apply');
  await expect.poll(() => project.read('old.txt')).toBe('newer\n');

  await shell('cd sub');
  await lasting.slash('/ghost discard');
  await approve('dry_run_discard');
  await expect.poll(() => lasting.slash('/ghost diff')).toContain('no changes');
  expect((await shell('pwd')).output).toBe(project.root);

  await lasting.slash('/ghost off');
  expect((await shell('echo $SHARELET_DRY_RUN')).output).toBe('1');
  await approve('dry_run_off');
  await expect.poll(dryRuns).toEqual([]);
  expect(await lasting.slash('/ghost')).toContain('No dry run is on');
  await shell('echo real > real.txt');
  expect(project.read('real.txt')).toBe('real\n');
});

test("a gateway chat's dry run covers that chat and its subagents, and no other", async () => {
  const { reply, chat } = await lasting.python(`
import asyncio
from gateway.config import Platform
from gateway.platforms.base import MessageEvent
from gateway.run import GatewayRunner
from gateway.session import SessionSource, build_session_key
import os
os.environ['TELEGRAM_ALLOWED_USERS'] = '7'
source = SessionSource(platform=Platform.TELEGRAM, chat_id='7', user_id='7', chat_type='dm')
event = MessageEvent(text='/ghost on ${project.root}', source=source)
value = {'reply': asyncio.run(GatewayRunner()._handle_message(event)), 'chat': build_session_key(source)}`);
  expect(reply).toContain('It covers this conversation and its subagents');
  const inChat = (key, name) =>
    lasting.python(`
import model_tools
from gateway.session_context import set_session_vars
set_session_vars(session_key='${key}')
args = {'path': '${project.root}/${name}', 'content': 'x'}
value = model_tools.handle_function_call('write_file', args, task_id='${name}', session_id='${name}', tool_call_id='${name}')`);
  await Promise.all([inChat(chat, 'mine'), inChat('another', 'theirs')]);
  await lasting.python(`
from hermes_cli.plugins import invoke_hook
invoke_hook('subagent_start', parent_session_id='mine', child_session_id='child')`);
  await call('write_file', { path: `${project.root}/child`, content: 'x' }, { session_id: 'child', task_id: 'child' });
  expect(['mine', 'child', 'theirs'].filter((name) => existsSync(join(project.root, name)))).toEqual(['theirs']);
  expect((await changed((await dryRuns())[0])).sort()).toEqual(['child', 'mine']);
});

test('with the service down nothing reaches the disk, and the dry run outlasts a restart', async () => {
  await lasting.slash(`/ghost on ${project.root}`);
  await shell('echo kept > kept.txt');
  const before = pictureOf();
  const { session_id } = await call('terminal', { command: 'touch begun.txt; sleep 60', background: true });
  await shell('until [ -e begun.txt ]; do sleep 0.05; done');
  hermes.preventStarts();
  await service.stop('SIGKILL');
  expect((await shell('echo x > down.txt')).error).toContain('The call was not run');
  expect((await call('write_file', { path: 'down.txt', content: 'x' })).error).toContain('The call was not run');
  expect(pictureOf()).toBe(before);

  await service.restart();
  expect((await shell('cat kept.txt')).output).toBe('kept');
  expect(await call(hermesTools.process, { action: 'wait', session_id })).toMatchObject({
    exit_code: 125,
    output: expect.stringContaining("Sharelet's service ended, and this command with it"),
  });
  expect(() => readFileSync(join(project.root, 'kept.txt'))).toThrow('ENOENT');
});
