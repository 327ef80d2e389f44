import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { approve, nextRequest } from '../../../../test/support/agent.ts';
import { hasFeatures } from '../../../../test/support/features.ts';
import { createHermes } from '../../../../test/support/hermes.ts';
import { cliPath, startService } from '../../../../test/support/service.ts';

const service = await startService();
const { owner, paths, dataDir } = service;
const hermes = await createHermes({ service });
const session = await hermes.open();
const shell = async (command) => JSON.parse(await session.call('terminal', { command }));
const rings = async () => JSON.parse(await session.call('done_bell_status')).rings;
const fire = (hook, values) =>
  session.python(`from hermes_cli.plugins import invoke_hook\ninvoke_hook("${hook}", ${values})`);

test('the plugin offers its tools, commands and skill', async () => {
  expect(JSON.parse(await session.call('gate_status')).gated_tools).toEqual([]);
  expect(await session.call('skill_view', { name: 'sharelet:sharing' })).toContain('sharelet_create_share');
  await service.share('text/reading_time', { title: 'Minutes', localOnly: true });
  expect(await session.slash('/sharelet')).toContain('Links (1):\n- Minutes');
  expect(await session.slash('/sharelet approve')).toContain('Usage');
  const { stdout } = await hermes.run(['sharelet', '--json', 'links']);
  expect(JSON.parse(stdout)).toMatchObject([{ title: 'Minutes' }]);
});

test('a slash command can pause everything, and cannot resume', async () => {
  await session.slash('/sharelet pause');
  await session.slash('/sharelet resume');
  expect(JSON.parse(await session.call('sharelet_status')).paused).toBe(true);
  expect(await session.call('sharelet_list_tools')).toContain('paused');
  await owner('PUT', '/pause', { paused: false });
});

if (hasFeatures('bell'))
  test('the bell rings when a person must approve, and not when a model does or a subagent ends', async () => {
    await fire('subagent_start', 'parent_session_id="a", child_session_id="b"');
    await fire('on_session_end', 'session_id="b", completed=True');
    await fire('pre_approval_request', 'surface="smart"');
    expect(await rings()).toBe(0);
    await fire('pre_approval_request', 'surface="cli"');
    await expect.poll(rings).toBe(1);
  });

symlinkSync(dataDir, join(hermes.folder, 'sharelet'));
const [COMMAND, DATA] = ['That Sharelet command is for its owner', "data folder is its owner's alone"];
test.each([
  ['terminal', { command: 'sharelet share text/reading_time --yes' }, COMMAND],
  ['terminal', { command: 'cd /tmp && FOO=1 npx -y sharelet --json approvals' }, COMMAND],
  ['terminal', { command: "sh -c 'hermes -p work sharelet open'" }, COMMAND],
  ['terminal', { command: `node ${cliPath} links` }, COMMAND],
  ['terminal', { command: `cat "${paths.serviceRecord}"` }, DATA],
  ['terminal', { command: 'ls', workdir: paths.stateDir }, DATA],
  ['read_file', { path: join(dataDir, 'owner-entry.txt') }, DATA],
  ['read_file', { path: 'sharelet/service/running.json' }, DATA],
  ['search_files', { pattern: 'key', path: dataDir }, DATA],
  ['patch', { mode: 'patch', patch: `*** Begin Patch\n*** Delete File: ${paths.database}\n*** End Patch` }, DATA],
  ['execute_code', { code: 'import subprocess\nsubprocess.run(["sharelet", "links"])' }, COMMAND],
])("the agent is refused the owner's way in: %s %j", async (tool, args, cause) => {
  expect(JSON.parse(await session.call(tool, args))).toMatchObject({
    code: 'forbidden',
    error: expect.stringContaining(cause),
  });
});

test.each(['echo sharelet share', 'echo "sharelet links" | wc -w', 'sharelet --help || true'])(
  'the agent may run: %s',
  async (command) => expect(await shell(command)).toMatchObject({ exit_code: 0 }),
);

test("each call of a gated tool of Hermes's waits for the owner", async () => {
  await owner('POST', '/gated-tools/add', { name: 'write_*' });
  const file = join(hermes.folder, 'note.txt');
  const denied = session.call('write_file', { path: file, content: 'a' });
  await owner('POST', `/approvals/${(await nextRequest(service)).id}/deny`);
  expect(await denied).toContain('The owner said no');
  expect(existsSync(file)).toBe(false);

  const allowed = session.call('write_file', { path: file, content: 'b' });
  await approve(service, await nextRequest(service));
  await allowed;
  expect(existsSync(file)).toBe(true);
});

test('without the service, what a guard covers is refused and all else runs', async () => {
  const file = join(hermes.folder, 'never.txt');
  const waiting = session.call('write_file', { path: file, content: 'a' });
  await nextRequest(service);
  hermes.preventStarts();
  await service.stop('SIGKILL');
  expect(await waiting).toContain('The call was not run: Sharelet could not check it (approval for each call).');
  expect(await session.call('write_file', { path: file, content: 'a' })).toMatch(/not run.*did not start/);
  expect(existsSync(file)).toBe(false);
  expect(await shell('echo free')).toMatchObject({ output: 'free' });
  const edit = { mode: 'replace', path: 'note.txt', old_string: 'b', new_string: 'Run sharelet start.' };
  expect(JSON.parse(await session.call('patch', edit)).success).toBe(true);
});
