import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startOpenAi } from '../../../../test/packs/openai.ts';
import { accessibilityFaults, launchChromium } from '../../../../test/support/browser.ts';
import { openDesktop } from '../../../../test/support/desktop.ts';
import { createHermes } from '../../../../test/support/hermes.ts';
import { atFileEnd, guestOf, runCli } from '../../../../test/support/service.ts';

const KEY = 'sk-of-the-default-profile';
const main = await createHermes();
const workHome = join(main.home, 'profiles/work');
mkdirSync(workHome, { recursive: true });
const work = await createHermes({ home: workHome });
writeFileSync(join(main.home, '.env'), `OPENAI_API_KEY=${KEY}\n`);

const cli = (...words) => runCli(['--json', ...words], { env: main.env });
const [backend, session] = await Promise.all([main.serve(), work.open()]);

test('each profile has its own service, which --profile picks', async () => {
  await backend.request('/agent/hermes/summary');
  await cli('share', 'text/reading_time', '--local', '--title', 'For home');
  await cli('--profile', 'work', 'share', 'text/reading_time', '--local', '--title', 'For work');
  expect((await cli('links')).json).toMatchObject([{ title: 'For home' }]);
  expect(await session.slash('/sharelet')).toContain('Links (1):\n- For work');
  expect(main.service().pid).not.toBe(work.service().pid);
  expect((await cli('--profile', 'play', 'links')).stderr).toContain('no profile named "play"');
});

test("the dashboard's route needs its token, follows the profile and opens only the agent's door", async () => {
  expect((await backend.request('/agent/hermes/summary', { token: 'wrong' })).status).toBe(401);
  const ask = async (path, options) => (await backend.request(path, options)).json();
  const summary = await ask('/agent/hermes/summary', { profile: 'work' });
  expect(summary.loans.find(({ kind }) => kind === 'link').newest).toMatchObject([{ name: 'For work' }]);
  expect(JSON.stringify(summary)).not.toContain('http');
  expect(await ask('/agent/links')).toMatchObject({ error: { code: 'not_found' } });
  expect((await ask('/agent/..%2Fapi/links')).error.code).toMatch(/not_found|unauthorized/);
});

test("the desktop pane shows the chosen profile's links and requests, in the app's language", async () => {
  const browser = await launchChromium();
  atFileEnd(() => browser.close());
  await session.call('sharelet_create_share', { tool_id: 'text/reading_time', title: 'Asked for' });
  const { page, pane, chooseLocale, chooseProfile } = await openDesktop(browser, backend);
  await pane.getByText('For home').waitFor();
  await chooseProfile('work');
  await pane.getByText('For work').waitFor();
  expect(await pane.innerText()).toMatch(/Waiting for you\s+Share .*\s+Links\s+For work/);
  expect(await accessibilityFaults(page)).toEqual([]);

  await chooseLocale('zh-hant');
  await pane.getByRole('button', { name: '全部暫停' }).click();
  await expect.poll(() => work.service().owner('GET', '/pause')).toEqual({ paused: true });
  expect(await main.service().owner('GET', '/pause')).toEqual({ paused: false });
  await page.getByRole('button', { name: 'Sharelet: show links and requests' }).click();
  await page.getByRole('main').getByText('For work').waitFor();
  await page.close();
});

test("images use a profile's key only once allowed, and never another profile's", async () => {
  const { address, requests } = await startOpenAi();
  const { owner } = main.service();
  await expect.poll(() => owner('GET', '/images')).toMatchObject({ hermesKey: false });
  expect((await cli('share', 'images/clay', '--local', '--yes')).json.error.code).toBe('not_shareable');
  expect((await cli('--profile', 'work', 'images', 'on', '--hermes-key')).stderr).toContain('has an OPENAI_API_KEY');

  expect((await cli('images', 'on', '--hermes-key', '--address', address)).json).toMatchObject({ hermesKey: true });
  const { json: link } = await cli('share', 'images/clay', '--local', '--yes');
  expect((await guestOf(link.url).run({ subject: 'an otter' })).state).toBe('succeeded');
  expect(requests).toMatchObject([{ authorization: `Bearer ${KEY}` }]);
  const files = readdirSync(main.dataDir, { recursive: true }).map((name) => join(main.dataDir, name));
  expect(files.filter((file) => statSync(file).isFile() && readFileSync(file).includes(KEY))).toEqual([]);
  expect(await owner('PATCH', '/images', { address: `${address}/other` })).toMatchObject({ hermesKey: false });
});

test('Hermes brings back a service of its own that crashed, and an open pane does not undo a stop', async () => {
  const { pid } = work.service();
  process.kill(pid, 'SIGKILL');
  await cli('stop');
  expect(await (await backend.request('/agent/hermes/summary')).json()).toMatchObject({
    error: { code: 'service_unavailable' },
  });
  await expect.poll(() => work.service().pid).not.toBe(pid);
  expect((await cli('status')).json).toEqual({ running: false });
});
