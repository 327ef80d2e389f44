import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { approve, nextRequest } from '../../../../test/support/agent.ts';
import { secretShapes } from '../../../../test/support/sample-secrets.ts';
import { digestOf, inTerminal, setSecret } from '../../../../test/support/secrets.ts';
import { cliPath, offlineEnv, runCli, startService } from '../../../../test/support/service.ts';
import { filesHolding } from '../../../../test/support/tally.ts';

let service = await startService();
const sharelet = [cliPath, '--data-dir', service.dataDir, 'secret'];
const token = secretShapes.token('commands');
const pem = secretShapes['PEM key']('commands');
await setSecret(service, 'TOKEN', token);

async function set(name, input, ...flags) {
  const child = spawn(process.execPath, [...sharelet, 'set', name, ...flags], { env: offlineEnv() });
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code, said: stdout + stderr };
}

const run = (name, script) => runCli([...sharelet.slice(1), 'run', name, '--', 'bash', '-c', script]);
const digestIn = async (name) => (await run(name, `printf %s "$${name}" | sha256sum`)).stdout.slice(0, 64);

test.each([
  ['a PEM key', pem, pem],
  ['quotes, accents and a dollar', `it's "gö" $HOME 密码🔑`, `it's "gö" $HOME 密码🔑`],
  ['64 KiB', 'k7'.repeat(32 * 1024), 'k7'.repeat(32 * 1024)],
  ['a line from echo', `${token}\n`, token],
  ['a file from Notepad', `\ufeff${token}\r\n  \r\n`, token],
])('%s reaches a command as it was meant', async (_what, input, value) => {
  expect(await set('GIVEN', input)).toMatchObject({ code: 0 });
  expect(await digestIn('GIVEN')).toBe(digestOf(value));
});

test.each([
  ['LD_PRELOAD', token, 'steers'],
  ['path', token, 'steers'],
  ['KEY=typed-here', '', 'Give only the name'],
  ['EMPTY', '\n', 'empty'],
  ['LONG', 'k'.repeat(64 * 1024 + 1), 'longer than 64 KiB'],
  ['BINARY', Buffer.from([0x61, 0xff, 0x62]), 'not UTF-8'],
  ['WIDE', Buffer.from(`\ufeff${token}\r\n`, 'utf16le'), 'Save it as UTF-8'],
  ['MARKED', '«secret:TOKEN»', 'marker'],
])('%s is refused with the cause, and the value is not repeated', async (name, input, cause) => {
  const { code, said } = await set(name, input);
  expect(code).toBe(1);
  expect(said).toContain(cause);
  expect(said).not.toContain(token);
});

test('a value given as an option is not repeated, and a reference in an argument is refused', async () => {
  expect((await set('KEY', '', `--value=${token}`)).said).toBe("error: unknown option '--value'\n");
  const { stderr } = await runCli([...sharelet.slice(1), 'run', 'TOKEN', '--', 'echo', '{{secret:TOKEN}}']);
  expect(stderr).toContain('only in the environment');
});

test('a space at an end is kept, and pointed out', async () => {
  expect((await set('SPACED', `${token} \n`)).said).toContain('ends with a space');
  expect(await digestIn('SPACED')).toBe(digestOf(`${token} `));
});

test('at a terminal the value is not shown, and a pasted key keeps its lines', async () => {
  const terminal = inTerminal([process.execPath, ...sharelet, 'set', 'PASTED'], offlineEnv());
  await terminal.answer('not shown', `\x1b[200~${pem.replaceAll('\n', '\r')}\x1b[201~\r`);
  expect(await terminal.ended).toBe(0);
  expect(terminal.shown()).not.toContain(pem.split('\n')[1]);
  expect(await digestIn('PASTED')).toBe(digestOf(pem));
});

test('both streams are masked, across pauses and encodings, with colours and the exit status kept', async () => {
  const { code, stdout, stderr } = await run(
    'TOKEN',
    String.raw`printenv TOKEN; printf '\e[31mred\e[0m\n'; printenv TOKEN | base64 >&2
      printf %s "$TOKEN" | head -c 20; sleep 0.3; printenv TOKEN | tail -c +21; exit 7`,
  );
  expect(stdout).toBe('«secret:TOKEN»\n\x1b[31mred\x1b[0m\n«secret:TOKEN»\n');
  expect(stderr).toBe('«secret:TOKEN»\n');
  expect(code).toBe(7);
});

test("a command gets only the secrets that it names, and none of the service's keys", async () => {
  await setSecret(service, 'OTHER', secretShapes.token('other'));
  const { stdout } = await run('TOKEN', 'env');
  expect(stdout).toContain('TOKEN=«secret:TOKEN»');
  expect(stdout).not.toMatch(/^OTHER=/m);
  expect(stdout).not.toContain(service.ownerKey);
});

test('a bound, expired, deleted or paused secret starts no command', async () => {
  await setSecret(service, 'BOUND', token, { hosts: ['api.example.com'] });
  await setSecret(service, 'BRIEF', token, { lifeSeconds: 1 });
  await setSecret(service, 'GONE', token);
  await service.cli('secret', 'rm', 'GONE');
  const refused = (cause) => ({ code: 1, stdout: '', stderr: expect.stringContaining(cause) });
  expect(await run('BOUND', 'echo ran')).toMatchObject(refused('secret_fetch'));
  expect(await run('GONE', 'echo ran')).toMatchObject(refused('no secret of that name'));
  await expect.poll(() => run('BRIEF', 'echo ran')).toMatchObject(refused('expired'));
  await service.cli('pause', '--all');
  expect(await run('TOKEN', 'echo ran')).toMatchObject(refused('paused'));
  await service.cli('resume', '--all');
});

test('an approval shows the command, lends once, and is in the ledger', async () => {
  await set('ASKED', token, '--ask');
  const running = run('ASKED', 'echo first');
  const request = await nextRequest(service);
  expect(JSON.stringify(request)).toContain('echo first');
  await approve(service, request);
  expect((await running).stdout).toBe('first\n');

  const again = run('ASKED', 'echo first');
  await service.owner('POST', `/approvals/${(await nextRequest(service)).id}/deny`, {});
  expect(await again).toMatchObject({ code: 1, stdout: '' });
  const entries = await service.owner('GET', '/ledger');
  expect(entries.filter(({ event, subject }) => event === 'secret.used' && subject === 'ASKED')).toHaveLength(1);
});

test('approving the use of a secret that has been deleted fails at once', async () => {
  await set('DOOMED', 'a value that goes', '--ask');
  const running = run('DOOMED', 'echo ran');
  const request = await nextRequest(service);
  await service.owner('DELETE', '/secrets/DOOMED');
  await expect(approve(service, request)).rejects.toThrow('DOOMED has been deleted');
  expect(await running).toMatchObject({ code: 1, stdout: '' });
});

test('values outlast a crash, lie in no plain file, and a lost key is named', async () => {
  service = await service.restart('SIGKILL');
  expect(await digestIn('TOKEN')).toBe(digestOf(token));
  expect(JSON.stringify(await service.cli('secret', 'list'))).not.toContain(token);
  expect(filesHolding(service.dataDir, token)).toEqual([]);
  const key = join(service.paths.stateDir, 'vault.key');
  expect(statSync(key).mode & 0o077).toBe(0);
  await service.stop();
  rmSync(key);
  const { stderr } = await runCli(['start', '--no-open', '--port', '0', '--data-dir', service.dataDir]);
  expect(stderr).toContain('The vault cannot be opened');
});
