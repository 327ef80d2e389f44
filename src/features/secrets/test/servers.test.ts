import { expect, test } from 'vitest';
import { connectAgent } from '../../../../test/support/agent.ts';
import { mockServer, returnedBy } from '../../../../test/support/mock-server.ts';
import { secretShapes } from '../../../../test/support/sample-secrets.ts';
import { setSecret } from '../../../../test/support/secrets.ts';
import { guestOf, startService } from '../../../../test/support/service.ts';
import { filesHolding } from '../../../../test/support/tally.ts';

const service = await startService();
const [own, unrelated] = [secretShapes.token('own'), secretShapes.token('unrelated')];
await setSecret(service, 'OWN', own);
await setSecret(service, 'UNRELATED', unrelated);
const server = mockServer(['echo', 'launch', 'print']);
await service.cli('connect', '--name', 'mock', '--env', 'KEY={{secret:OWN}}', '--', ...server.command);
const guestFor = async (tool) => guestOf((await service.share(`mock/${tool}`, { localOnly: true })).url);

test('a server gets the secret that its settings name, and a guest does not see it or learn its name', async () => {
  expect(server.environment().KEY).toBe(own);
  expect(returnedBy(await (await guestFor('launch')).run({})).env.KEY).toBe('•••');
});

test('a tool that echoes does not confirm a guess at a part of that secret, or at any other', async () => {
  const guest = await guestFor('echo');
  for (const message of [own.slice(0, -1), unrelated]) {
    expect(returnedBy(await guest.run({ message }))).toEqual({ message });
  }
});

test("an agent's passed-through result is masked for every secret", async () => {
  await service.cli('pass', 'add', 'mock');
  const agent = await connectAgent(service);
  const echo = (await agent.toolNames()).find((name) => name.endsWith('echo'));
  expect(JSON.parse(await agent.call(echo, { message: `${own} and ${unrelated}` }))).toEqual({
    message: '••• and «secret:UNRELATED»',
  });
  await expect(agent.call(echo, { message: 'KEY=«secret:OWN»' })).rejects.toThrow('would destroy the real value');
});

test("the server's log is masked, and a new value restarts it", async () => {
  await (await guestFor('print')).run({ line: `key is ${own}` });
  await expect.poll(async () => (await service.cli('servers', 'log', 'mock')).stdout).toContain('key is ');
  expect((await service.cli('servers', 'log', 'mock')).stdout).not.toContain(own);
  expect(filesHolding(service.dataDir, own)).toEqual([]);

  const next = secretShapes.token('next');
  await setSecret(service, 'OWN', next);
  await expect.poll(() => server.environment().KEY).toBe(next);
});

test('a reference in an argument is refused, since other programs can read those', async () => {
  const other = mockServer();
  const { stdout, stderr } = await service.cli('connect', '--name', 'leaky', '--', ...other.command, '{{secret:OWN}}');
  expect(stdout + stderr).toContain('only in a variable or a header');
  expect(other.pids()).toEqual([]);
});
