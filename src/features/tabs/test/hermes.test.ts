import { expect, test } from 'vitest';
import { accessibilityFaults, launchChromium } from '../../../../test/support/browser.ts';
import { openDesktop } from '../../../../test/support/desktop.ts';
import { createHermes } from '../../../../test/support/hermes.ts';
import { atFileEnd, startService } from '../../../../test/support/service.ts';
import { startBrowser, startSites } from './extension.ts';

const [service, browser] = await Promise.all([startService(), startBrowser()]);
const { at } = await startSites({ '/': 'A page' });
await browser.pair(service, 'Work');
await browser.settle({ siteMode: 'all', block: ['bank.test', 'bücher.test'] });
// The service was started without this variable.
const hermes = await createHermes({ service, env: { HERMES_TABS_OWN_HOSTS: 'agent.test' } });
const [session, backend, app] = await Promise.all([hermes.open(), hermes.serve(), launchChromium()]);
atFileEnd(() => app.close());

// Hermes's web tools would call outside services, so a call that the guard lets through ends in a stand-in.
await session.python(`
from tools.registry import registry
for name in ("web_extract", "browser_cdp"):
    registry.get_entry(name).handler = lambda args, **_: "ran"
    registry.get_entry(name).is_async = False
`);
const extract = (url) => session.call('web_extract', { urls: [url] });

async function settle(change) {
  await browser.settle(change);
  await expect.poll(async () => (await service.owner('GET', '/tabs/rules')).browsers[0].rules).toMatchObject(change);
}

test('the profile’s own hosts are never lent', async () => {
  expect(await session.call('tabs_create', { url: at('agent.test') })).toContain('never lent');
  expect(await session.call('tabs_create', { url: at('shop.test') })).toContain('tabId');
  expect((await service.owner('GET', '/tabs/rules')).ownHosts).toEqual(['localhost:9119', 'agent.test']);
});

test('Hermes’s own web tools ignore the blocked sites unless the owner asks', async () => {
  expect(await extract(at('bank.test'))).toBe('ran');
});

test('Desktop’s settings tighten at once, show the wait and the result, and follow the language', async () => {
  const { page, pane, chooseLocale } = await openDesktop(app, backend);
  await pane.getByRole('button', { name: 'Hermes in the Browser' }).click();
  await page.getByLabel('Blocked sites', { exact: true }).fill('Mail.test');
  await page.getByRole('button', { name: 'Block', exact: true }).click();
  await page.getByRole('button', { name: 'Remove: mail.test' }).waitFor();

  await page.getByRole('radio', { name: /^Full/ }).click();
  const notice = await page.getByText('Please confirm in the browser').boundingBox();
  expect(notice.y).toBeLessThan(page.viewportSize().height);
  await browser.answer('Allow');
  await page.getByText('Confirmed in the browser').waitFor();
  await page.getByText('Agents may enter passwords').waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);

  await chooseLocale('zh-hant');
  await page.getByRole('heading', { name: '瀏覽器中的 Hermes' }).waitFor();
});

test('with the switch off, and the browser then closed, tab calls are refused early', async () => {
  await settle({ enabled: false, guardsWebTools: true });
  await browser.stop();
  for (const tool of ['tabs_context', 'mcp__tabs__read_page']) {
    expect(await session.call(tool)).toContain('The call was not run. The owner has switched lent tabs off.');
  }
  expect(await session.call('list_connected_browsers')).toContain('browsers');
});

test.each([
  'https://BANK.test./',
  'www.bank.test:8443/login',
  'https://shop.test@ｂａｎｋ。test',
  'https://BÜCHER.test',
  'https://reader.test/?page=https%3A%2F%2Fbank.test%2F',
  'http://agent.test',
  service.origins.console.replace('localhost', '127.1'),
])('the browser’s last report keeps web_extract off %s', async (url) => {
  expect(await extract(url)).toContain('The owner has blocked');
});

test('an address inside code counts, and a longer name does not', async () => {
  const evaluate = (expression) => session.call('browser_cdp', { method: 'Runtime.evaluate', params: { expression } });
  expect(await evaluate('location = "//bank.test/pay"')).toContain('The owner has blocked bank.test');
  expect(await evaluate('location = "//notbank.test/pay"')).toBe('ran');
});
