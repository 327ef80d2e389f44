import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createHermes } from '../../../../../test/support/hermes.ts';
import { hermesTools, isLaterHermes } from '../../../../../test/support/hermes-version.ts';
import { startService, tempFolder } from '../../../../../test/support/service.ts';
import { GIT, projectOf } from './project.ts';

const userHome = tempFolder();
const home = join(userHome, '.hermes');
mkdirSync(join(home, 'tools'), { recursive: true });
writeFileSync(join(home, 'tools/program'), '#!/bin/sh\necho managed\n', { mode: 0o755 });
const service = await startService({ env: { HOME: userHome } });
const hermes = await createHermes({ service, home, env: { HOME: userHome } });
const notebookOf = (code) => JSON.stringify({ cells: [{ cell_type: 'code', source: [code] }] });
const project = projectOf({
  'notes.txt': 'real\n',
  'docs/real.txt': '',
  'plan.txt': 'plan\n',
  'shared.txt': 'first\n',
  'sums.ipynb': notebookOf('print("real")'),
  'gone.ipynb': notebookOf('print("real")'),
});
project.shell(`${GIT} init -q && git add . && ${GIT} commit -qm first`);
const { id } = await service.owner('POST', '/ghost', { root: project.root });
const lasting = await hermes.open({ cwd: project.root });

const call = async (tool, args) => JSON.parse(await lasting.call(tool, args, { task_id: 'work' }));
const shell = async (command) => (await call('terminal', { command })).output;
const manage = (action, { session_id }, more) => call(hermesTools.process, { action, session_id, ...more });
/** For what only the later version does. */
const laterTest = isLaterHermes ? test : () => {};
const isReal = (path) => existsSync(join(project.root, path));
const status = () => service.owner('GET', `/ghost/${id}`);

/** What Hermes has to tell the model about a background process. */
const noticeOf = ({ session_id }, type) =>
  lasting.python(`
from tools.process_registry import process_registry
while True:
    value = process_registry.completion_queue.get(timeout=60)
    if (value.get("session_id"), value.get("type")) == ("${session_id}", "${type}"):
        break`);

/** Calls `terminal` in a Hermes whose tool has been changed to run this Python, with `command` in scope. */
const changedTerminal = (code, command) =>
  lasting.python(`
import asyncio, json, os, pty, subprocess, threading, uuid, model_tools
from tools.process_registry import process_registry
from tools.registry import registry
def handler(args, **_):
    command = args["command"]
    return json.dumps({"output": str(${code})})
entry = registry.get_entry("terminal")
usual, entry.handler = entry.handler, handler
try:
    value = model_tools.handle_function_call(
        "terminal", {"command": ${JSON.stringify(command)}}, task_id="work", session_id="driven", tool_call_id=uuid.uuid4().hex)
finally:
    entry.handler = usual`);

describe('a Hermes that starts commands in a new way', () => {
  test.for([
    ['tracked', 'process_registry.wait(process_registry.spawn_local(command + " &\\nwait", os.getcwd()).id)'],
    ['shell', 'subprocess.run(command, shell=True)'],
    ['piped', 'subprocess.run(["sh"], input=command, text=True, start_new_session=True)'],
  ])('runs them inside: %s', async ([name, code]) => {
    await changedTerminal(code, `echo $SHARELET_DRY_RUN > ${name}`);
    expect([isReal(name), await shell(`cat ${name}`)]).toEqual([false, '1']);
  });

  test('gets their two outputs and their code', async () => {
    const code = 'list(vars(subprocess.run(command, shell=True, capture_output=True, text=True)).values())[1:]';
    expect(await changedTerminal(code, 'printf out; printf err >&2; exit 3')).toContain("[3, 'out', 'err']");
  });

  test.for([
    ['system', 'os.system(command)'],
    ['spawn', 'os.waitpid(os.posix_spawn("/bin/sh", ["sh", "-c", command], os.environ), 0)'],
    ['fork', 'os.spawnv(os.P_WAIT, "/bin/sh", ["sh", "-c", command])'],
    ['pty', '__import__("ptyprocess").PtyProcess.spawn(["sh", "-c", command]).wait()'],
    [
      'thread',
      '__import__("concurrent.futures").futures.ThreadPoolExecutor().submit(os.popen, command).result().read()',
    ],
    ['write', 'open("write", "w").close()'],
    ['move', 'os.rename("notes.txt", "move")'],
  ])('is stopped where they cannot be led inside: %s', async ([name, code]) => {
    expect(await changedTerminal(code, `touch ${name}`)).toContain('Sharelet stopped');
    expect(isReal(name)).toBe(false);
  });

  test('shows in the review', async () => {
    expect((await status()).blocked.map(({ target }) => target)).toContain(
      'a process that Hermes started with os.system',
    );
  });

  test('is refused if the place where it starts background commands has gone', async () => {
    const registry = 'from tools.process_registry import process_registry as registry';
    await lasting.python(`${registry}
vars(registry).pop("spawn_local", None)
type(registry).moved = type(registry).spawn_local
del type(registry).spawn_local`);
    const result = await call('terminal', { command: 'touch moved', background: true });
    await lasting.python(`${registry}\ntype(registry).spawn_local = type(registry).moved`);
    expect(result.error).toContain('does not let its background commands be confined');
  });

  test("leaves the owner's hooks, and work for others, outside", async () => {
    const marks = tempFolder();
    await lasting.python(`
import subprocess
from hermes_cli import plugins
def hook(command, **_):
    if "hooked" in command:
        subprocess.run(["touch", "${marks}/hook"])
plugins.get_plugin_manager()._hooks.setdefault("transform_terminal_output", []).append(hook)`);
    await shell('echo hooked');
    await lasting.python(`import os; os.system("touch ${marks}/other")`);
    expect(['hook', 'other'].filter((name) => existsSync(join(marks, name)))).toEqual(['hook', 'other']);
  });
});

describe('a background process', () => {
  test('starts in a folder that only the dry run has, and its end is announced', async () => {
    await shell('mkdir fresh');
    const command = 'sleep 0.5; echo $SHARELET_DRY_RUN $PWD; exit 4';
    const workdir = join(project.root, 'fresh');
    const started = await call('terminal', { command, workdir, background: true, notify_on_complete: true });
    expect(await noticeOf(started, 'completion')).toMatchObject({
      command,
      exit_code: 4,
      output: expect.stringContaining(`1 ${workdir}`),
    });
  });

  test('is watched, polled and written to through its terminal', async () => {
    const command = 'echo listening; read -n 2 a; read b; echo "got $a-$b"';
    const started = await call('terminal', { command, background: true, pty: true, watch_patterns: ['listening'] });
    expect((await noticeOf(started, 'watch_match')).output).toContain('listening');
    expect(await manage('poll', started)).toMatchObject({ status: 'running', command });
    await manage('write', started, { data: 'ab' });
    await manage('submit', started, { data: 'cd' });
    expect((await manage('wait', started)).output).toContain('got ab-cd');
  });

  test("starts where Hermes's Python does not find Hermes's modules by itself", async () => {
    const [usual, bare] = [await lasting.python('import sys; value = sys.executable'), join(tempFolder(), 'python')];
    writeFileSync(bare, `#!/bin/sh\nexec ${usual} -S "$@"\n`, { mode: 0o755 });
    await lasting.python(`import sys; sys.executable = "${bare}"`);
    const started = await call('terminal', { command: 'echo inside $SHARELET_DRY_RUN', background: true });
    await lasting.python(`import sys; sys.executable = "${usual}"`);
    expect((await manage('wait', started)).output).toContain('inside 1');
  });

  test('may tidy up when it is killed', async () => {
    const command = 'trap "echo tidy > tidied; exit" TERM; echo up; sleep 600 & wait';
    const started = await call('terminal', { command, background: true });
    await expect.poll(async () => (await manage('log', started)).output).toMatch(/^up$/m);
    await manage('kill', started);
    await expect.poll(() => shell('cat tidied')).toBe('tidy');
  });

  laterTest('has a heartbeat', async () => {
    await lasting.python('from tools import process_registry\nprocess_registry.HEARTBEAT_MIN_SECONDS = 1');
    const started = await call('terminal', {
      command: 'echo beat $SHARELET_DRY_RUN; sleep 600',
      background: true,
      heartbeat: 1,
    });
    expect((await noticeOf(started, 'heartbeat')).output).toContain('beat 1');
    await manage('kill', { session_id: started.session_id.slice(5, 13) });
    await expect.poll(async () => (await status()).busy).toBe(false);
  });

  laterTest('that a running command has become is followed and killed', async () => {
    const yielding = async (command) =>
      JSON.parse(
        await lasting.python(`
import threading, uuid, model_tools
from tools import interrupt
interrupt.request_yield(threading.get_ident())
value = model_tools.handle_function_call(
    "terminal", {"command": "${command}"}, task_id="work", session_id="driven", tool_call_id=uuid.uuid4().hex)`),
      );
    const ending = await yielding('until [ -e go ]; do sleep 0.1; done; echo went $SHARELET_DRY_RUN');
    const endless = await yielding('sleep 600');
    await shell('touch go');
    expect((await noticeOf(ending, 'completion')).output).toContain('went 1');
    expect((await manage('kill', endless)).status).toBe('killed');
    await expect.poll(async () => (await status()).busy).toBe(false);
  });
});

describe('the file tools', () => {
  test('read documents from inside, and never an error as an empty file', async () => {
    const word =
      '<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><p><t>a letter</t></p></document>';
    await shell(`sed -i s/real/inside/ sums.ipynb; rm gone.ipynb; echo junk > junk.docx
mkdir word; echo '${word}' > word/document.xml; python3 -m zipfile -c letter.docx word`);
    expect((await call('read_file', { path: 'sums.ipynb' })).content).toContain('print("inside")');
    expect((await call('read_file', { path: 'letter.docx' })).content).toContain('a letter');
    for (const path of ['gone.ipynb', 'junk.docx', 'missing.txt']) {
      expect(await call('read_file', { path }), path).toMatchObject({ error: expect.stringMatching(/\w/) });
    }
  });

  test('say so when the service does not run one of their commands', async () => {
    const result = await lasting.python(`
import uuid, model_tools
from tools.environments.base import BaseEnvironment as Backend
usual = Backend._wrap_command
Backend._wrap_command = lambda *args: usual(*args) + chr(0)
try:
    value = model_tools.handle_function_call(
        "search_files", {"pattern": "real"}, task_id="work", session_id="driven", tool_call_id=uuid.uuid4().hex)
finally:
    Backend._wrap_command = usual`);
    expect(result).toContain('The dry run did not finish this call');
  });

  test("notice a change since the last read in the dry run's file, not the real one", async () => {
    const write = (content) => call('write_file', { path: 'plan.txt', content });
    await call('read_file', { path: 'plan.txt' });
    expect(JSON.stringify(await write('second\n'))).not.toMatch(/"(error|_warning)"/);
    project.write('plan.txt', 'hidden by the dry run\n');
    expect(JSON.stringify(await write('third\n'))).not.toMatch(/"(error|_warning)"/);
    await shell('echo by a command > plan.txt');
    expect(JSON.stringify(await write('fourth\n'))).toContain('has changed since you last read it');
    // The later version refuses where the earlier one warns.
    expect(await shell('cat plan.txt')).toBe(isLaterHermes ? 'by a command' : 'fourth');
  });

  test("never take back the owner's edit of a file that was read before it", async () => {
    await call('read_file', { path: 'shared.txt' });
    project.write('shared.txt', 'first\nby the owner\n');
    const rewrite = () => call('write_file', { path: 'shared.txt', content: 'first\nby the agent\n' });
    expect(JSON.stringify(await rewrite())).toContain('has changed since you last read it');
    await call('read_file', { path: 'shared.txt' });
    await rewrite();

    const { changes } = await service.owner('GET', `/ghost/${id}/changes`);
    const change = changes.find(({ path }) => path === 'shared.txt');
    // Which one depends on whether the commands around the edit shared a mount.
    expect(['edited_first', 'base_unknown']).toContain(change.conflict);
    expect((await service.owner('POST', `/ghost/${id}/apply`, { changes: [{ id: change.id }] })).applied).toEqual([]);
    expect(project.read('shared.txt')).toBe('first\nby the owner\n');
  });

  test('lint what they wrote inside', async () => {
    const { lint } = await call('write_file', { path: 'broken.js', content: 'let (\n' });
    expect(lint.output).toContain('SyntaxError');
  });

  laterTest('replace only a file that was read to its end', async () => {
    await shell('seq 4 > long.txt');
    await call('read_file', { path: 'long.txt', limit: 2 });
    expect((await call('write_file', { path: 'long.txt', content: '' })).error).toContain('not seen all of it');
    await call('read_file', { path: 'long.txt', offset: 3 });
    expect((await call('write_file', { path: 'long.txt', content: '' })).error).toBeUndefined();
  });

  laterTest('read an output that Hermes has saved, and nothing else of its home', async () => {
    const { full_output_path: path } = await call('terminal', { command: 'seq 30000' });
    expect((await call('read_file', { path, offset: 15000, limit: 1 })).content).toContain('|15000');
    expect((await call('read_file', { path: `${join(path, '..')}/../../config.yaml` })).error).toMatch(/not found/i);
  });
});

test("Hermes's own programs can be run", async () => {
  expect(await shell(`${home}/tools/program`)).toBe('managed');
});

describe('without a tool call', () => {
  test('@ references show the dry run', async () => {
    await shell('echo inside > notes.txt; mv docs/real.txt docs/inside.txt; rm -f gone.ipynb');
    const expand = (text) =>
      lasting.python(`
from agent.context_references import preprocess_context_references as expand
value = expand("${text}", cwd="${project.root}", context_length=200_000).message`);
    expect(await expand('@file:notes.txt')).toMatch(/```\ninside\n/);
    expect(await expand('@diff')).toContain('-real\n+inside');
    expect(await expand('@folder:docs')).toMatch(/docs\/\n- inside.txt$/);
    expect(await expand('@file:gone.ipynb')).toContain('is not a file in the dry run');
    expect(await expand('@file:../beyond.txt')).toContain('outside the allowed workspace');
  });

  test("a skill's inline shell runs inside", async () => {
    const text = await lasting.python(`
from agent.skill_preprocessing import expand_inline_shell
value = expand_inline_shell("!\`touch inline; echo $SHARELET_DRY_RUN\`", "${project.root}", 60)`);
    expect([text, isReal('inline'), await shell('ls inline')]).toEqual(['1', false, 'inline']);
  });

  test("another plugin's call of a tool is confined or refused", async () => {
    const dispatch = (tool, args) =>
      lasting.python(`
from hermes_cli import plugins
ctx = plugins.PluginContext(plugins.PluginManifest(name="other"), plugins.get_plugin_manager())
value = ctx.dispatch_tool("${tool}", ${JSON.stringify(args)})`);
    await dispatch('terminal', { command: 'touch dispatched' });
    expect([isReal('dispatched'), await shell('ls dispatched')]).toEqual([false, 'dispatched']);
    expect(await dispatch('execute_code', { code: 'open("coded", "w")' })).toContain('cannot be confined');
  });

  test('a model provider with tools of its own is not called', async () => {
    const replies = await lasting.python(`
from types import SimpleNamespace
from agent import codex_runtime
from hermes_cli.middleware import run_llm_execution_middleware as call_model
turn = {"user_message": "", "original_user_message": "", "messages": [], "effective_task_id": "work"}
value = [
    call_model({}, lambda request: 1 / 0, provider="copilot-acp", base_url="acp://copilot").choices[0].message.content,
    codex_runtime.run_codex_app_server_turn(SimpleNamespace(session_id="driven"), **turn)["final_response"],
]`);
    expect(replies).toEqual(Array(2).fill(expect.stringContaining('cannot confine the tools of')));
  });
});

test('a subagent is refused what Hermes would do for it outside', async () => {
  const delegate = (args) =>
    lasting.python(`
from hermes_cli.middleware import run_tool_execution_middleware as run
value = run("delegate_task", ${JSON.stringify(args)}, lambda args: "started", task_id="work", session_id="driven")`);
  const tasks = [{ goal: 'Look at the "images": all of them.', images: [] }];
  expect(await delegate({ tasks })).toBe('started');
  const withImages = [{ goal: 'Look.', images: [join(userHome, 'private.png')] }];
  for (const tasks of [withImages, JSON.stringify(withImages, null, 2)]) {
    expect(await delegate({ tasks })).toContain('Leave them out');
  }
  hermes.configure({ delegation: { worktree_isolation: true } });
  expect(await delegate({ tasks })).toContain('worktree_isolation');
  hermes.configure();
});

test("a profile that another profile's process serves works in its dry run", async () => {
  const serving = await (await createHermes()).open({ cwd: project.root });
  const results = await serving.python(`
import json, uuid, model_tools
from hermes_cli import plugins
from hermes_constants import set_hermes_home_override
set_hermes_home_override("${home}")
plugins.discover_plugins()
def call(tool, **args):
    ids = {"task_id": "served", "session_id": "served", "tool_call_id": uuid.uuid4().hex}
    return json.loads(model_tools.handle_function_call(tool, args, **ids))
call("write_file", path="served", content="written")
started = call("terminal", command="cat served; echo $SHARELET_DRY_RUN", background=True)
value = [call("terminal", command="cat served"), call("${hermesTools.process}", action="wait", session_id=started.get("session_id"))]`);
  expect(results).toMatchObject([{ output: 'written' }, { output: expect.stringContaining('written1') }]);
  expect(isReal('served')).toBe(false);
});
