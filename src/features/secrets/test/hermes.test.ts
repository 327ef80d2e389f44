import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { approve, nextRequest } from '../../../../test/support/agent.ts';
import { createHermes } from '../../../../test/support/hermes.ts';
import { hermesBin, hermesTools } from '../../../../test/support/hermes-version.ts';
import { secretShapes } from '../../../../test/support/sample-secrets.ts';
import { digestOf, inTerminal, setSecret } from '../../../../test/support/secrets.ts';
import { cliPath, startService, tempFolder } from '../../../../test/support/service.ts';
import { filesHolding } from '../../../../test/support/tally.ts';

const service = await startService();
const temporary = tempFolder();
const hermes = await createHermes({ service, env: { TMPDIR: temporary } });
const core = 'Zq8vN3xLw5Tk';
const password = `${core} "it's" $HOME \`id\` * \\n é\nsecond 9fKp2mQs7Rb4\n`;
const token = secretShapes.token('hermes');
await setSecret(service, 'DB_PASSWORD', password, { username: 'app user' });
await setSecret(service, 'DEPLOY_TOKEN', token);
const session = await hermes.open();
const call = async (tool, args) => JSON.parse(await session.call(tool, args));
const run = (command, rest = {}) => call('terminal', { command, ...rest });

test('a real run uses a secret, which shows in no request, transcript, log or file', async () => {
  const { results, stdout, stderr } = await hermes.chat([
    ['terminal', { command: 'printf %s $DB_PASSWORD | sha256sum' }],
    ['terminal', { command: 'echo "$DB_PASSWORD"; printenv DB_PASSWORD | base64; set -x; : {{secret:DB_PASSWORD}}' }],
    ['terminal', { command: 'printenv DB_PASSWORD || echo unset' }],
  ]);
  expect(results[0]).toContain(digestOf(password));
  expect(results[1].match(/«secret:DB_PASSWORD»/g).length).toBeGreaterThanOrEqual(3);
  expect(JSON.parse(results[2]).output).toBe('unset');
  expect(JSON.stringify([hermes.model.requests, stdout, stderr])).not.toContain(core);
  expect(filesHolding(hermes.home, 'printenv DB_PASSWORD')).not.toEqual([]);
  for (const folder of [hermes.home, hermes.folder, hermes.env.HOME, temporary, service.dataDir]) {
    expect(filesHolding(folder, core)).toEqual([]);
  }
});

test('the value is in no process argument and not in the shell snapshot', async () => {
  const { output } = await run(`: $DEPLOY_TOKEN; ps -o args= -p $$ -p $BASHPID > args; printf %s "$DB_PASSWORD_USER"`);
  expect(output).toBe('app user');
  expect(readFileSync(join(hermes.folder, 'args'), 'utf8')).toContain('DEPLOY_TOKEN');
  expect(filesHolding(temporary, 'declare -x')).not.toEqual([]);
  expect([...filesHolding(temporary, token), ...filesHolding(hermes.folder, token)]).toEqual([]);
});

test('the exit status is kept, and sed and printf run as written', async () => {
  expect(await run(`printf 'a=1\\n' | sed "s/1/$DEPLOY_TOKEN/"; exit 7 # last`)).toMatchObject({
    output: 'a=«secret:DEPLOY_TOKEN»',
    exit_code: 7,
  });
});

test('a command learns that its cd does not last', async () => {
  expect((await run('cd / && : $DEPLOY_TOKEN')).subshell).toContain('do not last');
});

test('a ticket works once', async () => {
  await run(': $DEPLOY_TOKEN; ps -ww -o args= -p $$ > args');
  const [redeem] = /\S+secret\.js\S* redeem \S+ [\w-]{43}/.exec(
    readFileSync(join(hermes.folder, 'args'), 'utf8').replace(/'\\''/g, ''),
  );
  const again = await session.python(
    `import subprocess; value = subprocess.run(${JSON.stringify([process.execPath, ...redeem.split(' ')])}, capture_output=True, text=True).stderr`,
  );
  expect(again).toContain('This ticket is spent');
});

test("Hermes's own checks still see the command", async () => {
  await session.python(`
import os, tools.terminal_tool as terminal
os.environ["HERMES_INTERACTIVE"] = "1"
terminal.asked = []
terminal._get_approval_callback = lambda: lambda command, *_, **__: terminal.asked.append(command) or "deny"`);
  expect(await run(': $DEPLOY_TOKEN')).toMatchObject({ exit_code: 0 });
  expect(await run('chmod -R 777 ./scratch-$DEPLOY_TOKEN')).toMatchObject({ status: 'blocked' });
  expect(
    await session.python('import os, tools.terminal_tool as t; del os.environ["HERMES_INTERACTIVE"]; value = t.asked'),
  ).toEqual([expect.stringContaining('chmod -R 777 ./scratch-')]);
});

test('a background command is masked before Hermes holds its output', async () => {
  const { session_id } = await run('echo "$DB_PASSWORD"; exit 3', { background: true, notify_on_complete: true });
  expect(await call(hermesTools.process, { action: 'wait', session_id })).toMatchObject({ exit_code: 3 });
  const held = await session.python(
    `from tools.process_registry import process_registry as r; value = r.get("${session_id}").output_buffer`,
  );
  expect(held).toContain('«secret:DB_PASSWORD»');
  expect(held).not.toContain(core);
});

test('files are masked when read, and the marker cannot be written back', async () => {
  const path = join(hermes.folder, 'settings.txt');
  const text = `port 1\nuse ${token}\nand ${password}`;
  writeFileSync(path, text);
  for (const shown of [
    await session.call('read_file', { path }),
    await session.call('search_files', { pattern: 'and', path }),
  ]) {
    expect(shown).toContain('«secret:DB_PASSWORD»');
    expect(shown).not.toMatch(new RegExp(`${core}|${token.slice(-4)}`));
  }
  const content = 'port 2\nand «secret:DB_PASSWORD»\n';
  for (const [tool, args] of [
    ['write_file', { path, content }],
    ['patch', { mode: 'replace', path, old_string: text, new_string: content }],
    ['terminal', { command: `echo '${content}' > ${path}` }],
  ]) {
    expect((await call(tool, args)).error).toContain('would destroy the real value');
  }
  await call('patch', { mode: 'replace', path, old_string: 'port 1', new_string: 'port 2' });
  expect(readFileSync(path, 'utf8')).toBe(text.replace('port 1', 'port 2'));
});

test("the keys in the profile's own files are masked too, and its other settings are not", async () => {
  const [inEnv, inConfig] = [secretShapes['hex key']('env'), secretShapes['cloud key']('config')];
  writeFileSync(join(hermes.home, '.env'), `SHOP_API_KEY="${inEnv}"\r\nSHOP_TOKENIZER=sentence-piece\r\n`);
  hermes.configure({ shop: { headers: { Authorization: `Bearer ${inConfig}` } } });
  const { output } = await run(`echo ${inEnv} sentence-piece; echo ${inConfig} | base64`);
  expect(output).toBe('«secret:SHOP_API_KEY» sentence-piece\n«secret:Authorization»');
  const content = 'SHOP_API_KEY=«secret:SHOP_API_KEY»';
  expect(await session.call('write_file', { path: 'copy', content })).toContain('would destroy the real value');
});

test('a short value is masked only for the command that held it', async () => {
  await setSecret(service, 'PIN', '4711');
  expect((await run('echo $PIN')).output).toBe('«secret:PIN»');
  expect((await run('echo 4711')).output).toBe('4711');
  const { session_id } = await run('echo pin $PIN', { background: true, pty: true });
  expect((await call(hermesTools.process, { action: 'wait', session_id })).output).toContain('pin «secret:PIN»');
});

test('an unknown name, a bound secret, a provider credential and a remote backend are refused', async () => {
  await setSecret(service, 'BOUND', 'bound-value-123', { hosts: ['api.example.com'] });
  await setSecret(service, 'ANTHROPIC_API_KEY', 'provider-value-123');
  const refusal = async (reference) => (await run(`touch ran; echo ${reference}`)).error;
  expect(await refusal('{{secret:NOPE}}')).toContain('no secret of that name');
  expect(await refusal('$BOUND')).toContain('Use secret_fetch');
  expect(await refusal('$ANTHROPIC_API_KEY')).toContain("Hermes's own credentials");
  await session.python('import os; os.environ["TERMINAL_ENV"] = "docker"');
  expect(await refusal('$PIN')).toContain('/secret --env');
  await session.python('import os; os.environ["TERMINAL_ENV"] = "local"');
  expect(existsSync(join(hermes.folder, 'ran'))).toBe(false);
});

test('a use that needs approval shows the owner the command', async () => {
  await setSecret(service, 'ROOT_KEY', 'root-value-123', { askEachUse: true });
  const result = run('echo $ROOT_KEY');
  const request = await nextRequest(service);
  expect(request.action).toMatchObject({ secrets: ['ROOT_KEY'], detail: 'echo $ROOT_KEY' });
  await approve(service, request);
  expect((await result).output).toBe('«secret:ROOT_KEY»');
});

const script = (code) => call('execute_code', { code });

test('a script gets a secret whole, from the environment or inside any kind of string', async () => {
  const digests = [
    'os.environ["DB_PASSWORD"].encode()',
    "'{{secret:DB_PASSWORD}}'.encode()",
    'f"{{secret:DB_PASSWORD}}{\'\'}".encode()',
    'b"{{ secret:DB_PASSWORD }}"',
    'r"""\\{{secret:DB_PASSWORD}}"""[1:].encode()',
  ].map((value) => `print(hashlib.sha256(${value}).hexdigest())`);
  const last = `print(os.getenv('DB_PASSWORD_USER'), os.getenv("DB_PASSWORD")); ""`;
  const { output } = await script(['import hashlib, os', ...digests, last].join('\n'));
  expect(output.split('\n').slice(0, 5)).toEqual(digests.map(() => digestOf(password)));
  expect(output).toContain('app user «secret:DB_PASSWORD»');
  expect((await script('import os; print([name for name in os.environ if "DB_" in name])')).output.trim()).toBe('[]');
  expect([...filesHolding(temporary, core), ...filesHolding(hermes.home, core)]).toEqual([]);
});

test("a script's errors name its own lines, and its commands get the secret as any other does", async () => {
  expect(JSON.stringify(await script('key = "{{secret:PIN}}"\nprint("is", key)\nint(key) / 0'))).toMatch(
    /is «secret:PIN».*line 3.*int\(key\) \/ 0/,
  );
  const command = 'ps -ww -o args= -p $$ > args; printf %s {{secret:DB_PASSWORD}} | sha256sum';
  const { output } = await script(`from hermes_tools import terminal\nprint(terminal("${command}"))`);
  expect(output).toContain(digestOf(password));
  expect(readFileSync(join(hermes.folder, 'args'), 'utf8')).not.toContain(core);
  expect((await script('print("{{secret:BOUND}}")')).error).toContain('Use secret_fetch');
});

test('the first request tells the model how to use secrets, and the skill that it names is there', async () => {
  expect(JSON.stringify(hermes.model.requests.find(({ tools }) => tools).messages)).toContain('sharelet:secrets');
  expect(await session.call('skill_view', { name: 'sharelet:secrets' })).toContain('secret_request');
});

test('away from a terminal, /secret stores nothing and repeats nothing', async () => {
  const before = await service.owner('GET', '/secrets');
  const reply = await session.slash('/secret NEW_ONE typed-in-chat-77');
  expect(reply).toContain('Nothing was saved');
  expect(reply).not.toMatch(/NEW_ONE|typed-in-chat/);
  expect(await service.owner('GET', '/secrets')).toEqual(before);
  const rulings = await session.python(`
from hermes_cli.plugins import invoke_hook
from gateway.platforms.base import MessageEvent
value = invoke_hook("pre_gateway_dispatch", event=MessageEvent(text="/secret A typed-in-chat-77"), gateway=None, session_store=None)`);
  expect(rulings).toEqual([{ action: 'rewrite', text: '/secret' }]);
});

test("at a terminal, /secret asks unseen, and a provider's key goes to .env", async () => {
  const [key, provider] = [secretShapes['PEM key']('typed'), 'provider-key-5Hq8Zr2'];
  writeFileSync(join(hermes.home, '.env'), 'OTHER=1\n', { mode: 0o644 });
  const terminal = inTerminal([join(hermesBin, 'hermes'), 'chat'], hermes.env);
  await terminal.say('❯', '/secret');
  await terminal.answer('Name, such as', 'SIGNING_KEY\r');
  await terminal.answer('(not shown)', `\x1b[200~${key.replaceAll('\n', '\r')}\x1b[201~\r`);
  await terminal.say(/SIGNING_KEY is saved.*❯/s, '/secret OPENROUTER_API_KEY');
  await terminal.answer('Value of OPENROUTER_API_KEY', `${provider}\r`);
  await terminal.say(/saved in this profile's .env.*❯/s, '/secret --env SHOP_KEY');
  await terminal.answer('Value of SHOP_KEY', 'shop key 8Lm3\r');
  await terminal.answer('SHOP_KEY is saved', '');
  expect(terminal.shown()).not.toMatch(/5Hq8Zr2|8Lm3|PRIVATE KEY/);
  expect((await run('printf %s $SIGNING_KEY | sha256sum')).output).toContain(digestOf(key));
  expect(readFileSync(join(hermes.home, '.env'), 'utf8')).toBe(
    `OTHER=1\nOPENROUTER_API_KEY=${provider}\nSHOP_KEY="shop key 8Lm3"\n`,
  );
  expect(statSync(join(hermes.home, '.env')).mode & 0o777).toBe(0o600);
  expect(parse(readFileSync(join(hermes.home, 'config.yaml'), 'utf8')).terminal).toEqual({
    env_passthrough: ['SHOP_KEY'],
  });
  expect((await run('echo {{secret:OPENROUTER_API_KEY}}')).error).toContain("Hermes's own credentials");
  expect((await run(`echo ${provider}`)).output).toBe('«secret:OPENROUTER_API_KEY»');
});

test("`secret run` in Hermes's terminal counts as Hermes, and stops once Hermes is revoked", async () => {
  const sharelet = `${process.execPath} ${cliPath} --data-dir ${service.dataDir}`;
  // In a script, which no guard on a command's text sees.
  writeFileSync(join(hermes.folder, 'use.sh'), `${sharelet} secret run DEPLOY_TOKEN -- echo ran >> uses 2>&1`);
  await run('sh use.sh');
  expect((await service.owner('GET', '/ledger')).find(({ event }) => event === 'secret.used').actor).toBe('Hermes');
  await service.cli('agents', 'revoke', 'Hermes');
  await session.python(`import subprocess; subprocess.run(['sh', 'use.sh'], cwd=${JSON.stringify(hermes.folder)})`);
  await service.cli('agents', 'restore', 'Hermes');
  expect(readFileSync(join(hermes.folder, 'uses'), 'utf8')).toMatch(/^ran\n.*revoked the agent "Hermes"\.\n$/);
  expect((await run('echo back')).output).toBe('back');
});

test('a service that has crashed is started again, and one that cannot start has results withheld', async () => {
  await service.stop('SIGKILL');
  expect((await run(`echo ${core}${token}`)).output).toContain('«secret:');
  hermes.preventStarts();
  await service.cli('stop');
  const result = await session.call('terminal', { command: `echo ${token}` });
  expect(result).toContain('withheld');
  expect(result).not.toContain(token.slice(-4));
});
