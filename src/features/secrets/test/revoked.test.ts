import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nextRequest } from '../../../../test/support/agent.ts';
import { setSecret } from '../../../../test/support/secrets.ts';
import { atFileEnd, cliPath, offlineEnv, runCli, startService } from '../../../../test/support/service.ts';

let service = await startService();
await setSecret(service, 'TOKEN', 'a-long-secret-value');
const sharelet = `${process.execPath} ${cliPath} --data-dir ${service.dataDir}`;
const use = `${sharelet} secret run TOKEN -- printenv TOKEN`;
const LENT = '«secret:TOKEN»\n';
const byOwner = (...flags) =>
  runCli(['--data-dir', service.dataDir, 'secret', 'run', ...flags, 'TOKEN', '--', 'printenv', 'TOKEN']);
const lastUser = async () => (await service.owner('GET', '/ledger')).find(({ event }) => event === 'secret.used').actor;

/** Its server is started through a shell that stays, as with `npx`. */
async function startClient(name) {
  const words = [name, 'sh', '-c', `${sharelet} mcp; exit`];
  const child = fork(join(import.meta.dirname, 'shell-client.mjs'), words, { env: offlineEnv(), execArgv: [] });
  const exited = once(child, 'exit');
  function quit() {
    child.kill();
    return exited;
  }
  atFileEnd(quit);
  const [tools] = await once(child, 'message');
  async function shell(script) {
    child.send(script);
    return (await once(child, 'message'))[0];
  }
  return { tools, quit, shell };
}

const [ada, bob] = await Promise.all([startClient('Ada'), startClient('Bob')]);

test("the ledger names the agent whose shell ran the command, and no agent for the owner's", async () => {
  expect([await ada.shell(use), await lastUser()]).toEqual([LENT, 'Ada']);
  expect([(await byOwner()).stdout, await lastUser()]).toEqual([LENT, 'sharelet secret run']);
  expect(bob.tools).toMatch(/secret run --agent='?Bob/);
  expect([(await byOwner('--agent=Bob')).stdout, await lastUser()]).toEqual([LENT, 'Bob']);
});

test("revoking stops the agent's shell under any name, also after a restart, and nobody else's", async () => {
  await service.cli('agents', 'revoke', 'Ada');
  expect(await ada.shell(use.replace('run', 'run --agent=Bob'))).toContain('revoked the agent "Ada"');
  service = await service.restart();
  expect(await ada.shell(use)).toContain('revoked the agent "Ada"');
  expect((await byOwner('--agent=Ada')).stderr).toContain('revoked the agent "Ada"');
  expect([await bob.shell(use), (await byOwner()).stdout]).toEqual([LENT, LENT]);
});

test('a revoked agent that starts again is known, and a command that it detaches waits for the owner', async () => {
  await ada.quit();
  const again = await startClient('Ada');
  expect(await again.shell(use)).toContain('revoked the agent "Ada"');

  const detached = again.shell(`(while kill -0 $$ 2>/dev/null; do sleep 0.05; done; ${use}) &`);
  const request = await nextRequest(service);
  expect(request.action.mayBe).toEqual(['Ada']);
  await service.owner('POST', `/approvals/${request.id}/deny`);
  expect(await detached).toContain('The owner said no');

  await service.cli('agents', 'restore', 'Ada');
  expect(await again.shell(use)).toBe(LENT);
});
