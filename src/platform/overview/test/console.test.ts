import { expect, test } from 'vitest';
import { connectAgent } from '../../../../test/support/agent.ts';
import { launchChromium, phone } from '../../../../test/support/browser.ts';
import { enterConsole } from '../../../../test/support/console.ts';
import { hasFeatures } from '../../../../test/support/features.ts';
import { atFileEnd, guestOf, realServer, startService } from '../../../../test/support/service.ts';

const [service, browser] = await Promise.all([startService(), launchChromium()]);
atFileEnd(() => browser.close());
await service.connect('everything', ...realServer('everything'));
const { page, press, sees, checkScreen } = await enterConsole(browser, service);
const agent = await connectAgent(service);
const section = (name) => page.getByRole('region', { name });

test('the first screen shows what is lent and what waits, as it happens', async () => {
  await sees('Nothing is lent.');
  await checkScreen();
  const holders = ['Sales', 'Legal', 'Support', 'Design', 'Finance', 'Press'];
  await service.owner('POST', '/links/named', { toolId: 'text/reading_time', localOnly: true, holders });
  await service.cli('pass', 'add', 'everything');
  await agent.call('sharelet_create_share', { tool_id: 'text/text_cleanup', title: 'Tidy' });

  await sees('Press · ends', section('Links · 6'));
  await sees('Show all 6', section('Links · 6'));
  await sees('everything', section('Servers passed to agents · 1'));
  await sees('Asked by test-agent', section('Waiting for you'));
  if (hasFeatures('secrets')) {
    await agent.call('secret_request', { name: 'MAIL_KEY', why: 'To send mail' });
    await sees('asks for MAIL_KEY', section('Waiting for you'));
  }
  await checkScreen();
  await (await enterConsole(browser, service, { ...phone, locale: 'ar', colorScheme: 'dark' })).checkScreen();
});

test('one switch pauses links and agents, and refunds what was queued', async () => {
  const link = await service.share('everything/trigger-long-running-operation', { localOnly: true, parallel: 1 });
  const guest = guestOf(link.url);
  await guest.start({ duration: 60, steps: 1 });
  const queued = await guest.start({ duration: 0, steps: 1 });
  // The first run also waits, until its server has started.
  const states = async () => (await service.owner('GET', `/runs?link=${link.id}`)).map(({ state }) => state);
  await expect.poll(states).toEqual(['queued', 'running']);

  await page.getByLabel('Pause everything').click();
  await sees('Everything is paused');
  await checkScreen();
  expect(await guest.finish(queued)).toMatchObject({ refunded: true });
  await expect(guest.start({})).rejects.toMatchObject({ code: 'paused' });
  await expect(agent.call('everything__echo', { message: 'a' })).rejects.toMatchObject({ code: 'paused' });
  expect((await service.cli('resume', link.id)).stderr).toContain('resume --all');

  await press('Resume everything');
  await page.getByText('Everything is paused').waitFor({ state: 'detached' });
  expect(await agent.call('everything__echo', { message: 'a' })).toBe('Echo: a');
});

test('the pause outlasts a restart, and leaves a link that was paused by itself paused', async () => {
  const [kept, other] = await service.owner('GET', '/links?limit=2');
  await service.cli('pause', kept.id);
  expect((await service.cli('pause', '--all')).json).toEqual({ paused: true });
  const again = await service.restart('SIGKILL');
  const statusOf = async ({ id }) => (await again.owner('GET', `/links/${id}`)).status;
  expect(await statusOf(other)).toBe('paused');
  await again.cli('resume', '--all');
  expect([await statusOf(kept), await statusOf(other)]).toEqual(['paused', 'active']);
  expect((await again.cli('pause')).stderr).toContain("either a link's id or --all");
});
