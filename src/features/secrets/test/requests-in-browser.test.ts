import { expect, test } from 'vitest';
import { connectAgent } from '../../../../test/support/agent.ts';
import { launchChromium, phone } from '../../../../test/support/browser.ts';
import { enterConsole } from '../../../../test/support/console.ts';
import { relayEnv, startRelayProgram } from '../../../../test/support/relay.ts';
import { digestOf, setSecret } from '../../../../test/support/secrets.ts';
import { atFileEnd, runCli, startService } from '../../../../test/support/service.ts';
import { codeOf } from '../../../../test/support/tally.ts';
import { reachBecomes, standInTunnel } from '../../../../test/support/tunnel.ts';

const tunnel = await standInTunnel();
const service = await startService();
const [ada, bob, browser] = await Promise.all([
  connectAgent(service, { name: 'Ada' }),
  connectAgent(service, { name: 'Bob' }),
  launchChromium(tunnel.chromium),
]);
atFileEnd(() => browser.close());
const owner = await enterConsole(browser, service);
const ask = (agent, name) => agent.call('secret_request', { name, why: 'To deploy' });
const viewOf = async (name) => (await service.owner('GET', '/secrets')).find((secret) => secret.name === name);
const recorded = async (name) => (await service.owner('GET', '/ledger')).filter(({ event }) => event === name);

test("declining ends one agent's request, tells that agent, and is in the ledger", async () => {
  await ask(ada, 'SHARED');
  expect((await bob.call('secret_list')).stillRequested).toEqual([]);
  await ask(bob, 'SHARED');
  await expect(service.owner('DELETE', '/secret-requests/SHARED')).rejects.toThrow('Several agents');
  const waiting = ada.call('secret_list', { waitFor: 'SHARED' });
  await owner.open('secrets');
  await owner.press('Decline', owner.page.locator('.secret-row', { hasText: 'Ada' }));
  expect(await waiting).toEqual({ secrets: [], stillRequested: [], endedRequests: { SHARED: 'declined' } });
  expect(await bob.call('secret_list')).toEqual({ secrets: [], stillRequested: ['SHARED'] });
  expect(await recorded('secret.declined')).toMatchObject([{ subject: 'SHARED', facts: { agent: 'Ada' } }]);

  await service.owner('DELETE', '/secret-requests/SHARED');
  expect(await codeOf(ask(bob, 'SHARED'))).toBe('denied');
  expect((await service.owner('GET', '/secret-requests')).open).toEqual([]);
});

test('an expired secret is lent again only when the owner says so', async () => {
  const { expiresAt } = await setSecret(service, 'OLD', 'the first value', { lifeSeconds: 1 });
  await expect.poll(() => Date.now()).toBeGreaterThan(expiresAt);
  await owner.open('secrets');
  await owner.press('Edit: OLD');
  await owner.fill('User name (optional, not secret)', 'me', owner.dialog);
  await owner.press('Save', owner.dialog);
  await expect.poll(() => viewOf('OLD')).toMatchObject({ username: 'me', expiresAt });
  expect(await setSecret(service, 'OLD', 'the second value')).toMatchObject({ expiresAt });

  await owner.open('secrets');
  await owner.press('Edit: OLD');
  await owner.dialog.getByLabel('Lend it again').click();
  await owner.press('Save', owner.dialog);
  await expect.poll(async () => (await viewOf('OLD')).expiresAt).toBeGreaterThan(Date.now() + 6 * 86_400_000);
});

test.each([
  ['directory', []],
  ['carrying', ['--carry']],
])('a request is answered through a %s relay, with no link open', async (_mode, flags) => {
  const relay = await startRelayProgram(flags);
  const host = await startService({ args: ['--relay-url', relay.origin], env: { ...relayEnv, ...tunnel.env } });
  const agent = await connectAgent(host);
  await host.owner('PATCH', '/secret-requests', { fromAnywhere: true });
  await reachBecomes(host, 'reachable');
  const { url, note } = await ask(agent, 'AWAY');
  expect([url, note]).toEqual([expect.stringMatching(`^${relay.origin}/h/[0-9a-f]{32}/secret#`), undefined]);

  const page = await browser.newPage(phone);
  const sent = [];
  page.on('request', (request) => sent.push(request.postData()));
  await page.goto(url);
  await page.getByLabel('Secret').fill('typed on a phone');
  await page.getByRole('button', { name: 'Save secret' }).click();
  await page.getByRole('heading', { name: 'Saved' }).waitFor();
  expect(sent.join()).not.toContain('typed on a phone');
  const script = 'printf %s "$AWAY" | sha256sum';
  const { stdout } = await runCli(['--data-dir', host.dataDir, 'secret', 'run', 'AWAY', '--', 'sh', '-c', script]);
  expect(stdout).toContain(digestOf('typed on a phone'));
  await page.reload();
  await page.getByRole('heading', { name: 'This link no longer works' }).waitFor();
});

test("a revoked agent's request leaves the open console", async () => {
  await ask(await connectAgent(service, { name: 'Cy' }), 'ORPHAN');
  await owner.open('secrets');
  const row = owner.page.locator('.secret-row', { hasText: 'ORPHAN' });
  await row.waitFor();
  await service.cli('agents', 'revoke', 'Cy');
  await expect.poll(() => row.count(), { timeout: 20_000 }).toBe(0);
});

test('after a crash, the agent and the ledger learn how its requests ended', async () => {
  const first = await startService();
  const agent = await connectAgent(first, { name: 'Di' });
  await ask(agent, 'REFUSED');
  await ask(agent, 'CUT_OFF');
  await first.owner('DELETE', '/secret-requests/REFUSED');
  const second = await first.restart('SIGKILL');
  const again = await connectAgent(second, { name: 'Di' });
  expect((await again.call('secret_list')).endedRequests).toEqual({ REFUSED: 'declined', CUT_OFF: 'expired' });
  const ledger = await (await second.restart()).owner('GET', '/ledger');
  expect(ledger.filter(({ event }) => event === 'secret.unanswered')).toMatchObject([{ subject: 'CUT_OFF' }]);
});
