import { afterEach, expect, test } from 'vitest';
import { accessibilityFaults } from '../../../../../test/support/browser.ts';
import { guestOf } from '../../../../../test/support/service.ts';
import { comeBack, run, sees, startStage, text } from './stage.ts';

const stage = await startStage();
afterEach(stage.dismissGuests);

const canRun = (page) => page.getByRole('button', { name: 'Run', exact: true }).isEnabled();

test.each([
  ['text/text_cleanup', 'en', 'textarea'],
  ['pdf/merge', 'ru', '[type=file]'],
])('the first load of %s in %s is at most 4 requests and 40 kB', async (tool, locale, control) => {
  const link = await stage.share({}, tool);
  const page = await stage.open(link.url, { locale });
  await page.locator(control).waitFor({ state: 'attached' });
  const sizes = await page.evaluate(() =>
    ['navigation', 'resource'].flatMap((type) => performance.getEntriesByType(type)).map((entry) => entry.transferSize),
  );
  expect(await page.locator('html').getAttribute('lang')).toBe(locale);
  expect(sizes.filter((size) => size === 0)).toEqual([]);
  expect(sizes.length).toBeLessThanOrEqual(4);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(40_000);
});

test('the link and the language are fetched without waiting for the main script', async () => {
  const page = await stage.open('about:blank', { locale: 'zh-TW' });
  await page.route('**/s', async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: (await response.text()).split('<script type="module">')[0] });
  });
  await Promise.all([
    page.waitForResponse('**/api/v1/link'),
    page.waitForResponse('**/assets/zh-Hant-*.js'),
    page.goto((await stage.share()).url, { waitUntil: 'commit' }),
  ]);
  expect(await page.locator('main').count()).toBe(0);
});

test('a link that is cut short, unknown or closed says which', async () => {
  const link = await stage.share();
  const page = await stage.open(link.url.slice(0, -9));
  await sees(page, 'This link is incomplete');
  await stage.act(link, 'rotate');
  await page.goto(link.url);
  await sees(page, 'This link does not work');

  await page.goto((await stage.service.owner('GET', `/links/${link.id}`)).url);
  await page.getByRole('textbox').fill('private words');
  await stage.act(link, 'close');
  await comeBack(page);
  await sees(page, 'This link is closed');
  await page.reload();
  await sees(page, 'This link is closed');
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain('private words');
  expect(await accessibilityFaults(page)).toEqual([]);
});

test('an expired link works again once it is extended', async () => {
  const link = await stage.share({ lifeSeconds: 1 });
  await expect.poll(async () => (await stage.service.owner('GET', `/links/${link.id}`)).status).toBe('expired');
  const page = await stage.open(link.url);
  await sees(page, 'This link has expired');
  await stage.service.owner('PATCH', `/links/${link.id}`, { addSeconds: 7200 });
  await comeBack(page);
  await sees(page, 'Expires in 2 hours');
  expect(await canRun(page)).toBe(true);
});

test('a pause that the guest runs into costs nothing, lifts by itself and keeps what was typed', async () => {
  const link = await stage.share();
  const page = await stage.open(link.url);
  await page.getByRole('textbox').waitFor();
  await stage.act(link, 'pause');
  await run(page, 'during the pause');
  await sees(page, 'This link is paused');
  expect(await canRun(page)).toBe(false);
  expect(await accessibilityFaults(page)).toEqual([]);

  await stage.act(link, 'resume');
  await expect.poll(() => canRun(page)).toBe(true);
  expect(await page.getByRole('textbox').inputValue()).toBe('during the pause');
  expect(await page.getByRole('alert').count()).toBe(0);
  expect(await stage.runsUsed(link)).toBe(0);
});

test('the last run keeps its result beside the news that the link is used up', async () => {
  const link = await stage.share({ runsLimit: 1 });
  const page = await stage.open(link.url);
  stage.tell('last', 'result', text('The last word'));
  await run(page, 'last');
  await sees(page, 'This link is used up');
  await page.reload();
  await sees(page, 'This link is used up');
  await sees(page, 'The last word');

  await stage.service.owner('PATCH', `/links/${link.id}`, { addRuns: 2 });
  await comeBack(page);
  await sees(page, '2 runs left');
  expect(await page.getByRole('textbox').inputValue()).toBe('last');
});

test('another language keeps what was typed, and is remembered', async () => {
  const page = await stage.open((await stage.share()).url, { colorScheme: 'dark' });
  await page.getByRole('textbox').fill('half a thought');
  await page.getByLabel('Language').selectOption('ar');
  await sees(page, 'بقيت 20 مرة');
  expect(await page.getByRole('textbox').inputValue()).toBe('half a thought');
  await page.reload();
  await sees(page, 'بقيت 20 مرة');
  expect(await page.getByRole('textbox').inputValue()).toBe('half a thought');
  expect(await page.locator('html').getAttribute('dir')).toBe('rtl');
  expect(await accessibilityFaults(page)).toEqual([]);
});

test('a run asked for while the creator is offline starts once they are back', async () => {
  const link = await stage.share();
  const page = await stage.open(link.url);
  await page.getByRole('textbox').waitFor();
  await stage.service.stop();
  await run(page, 'while away');
  await sees(page, 'The creator is offline');

  stage.tell('while away', 'result', text('Welcome back'));
  stage.service = await stage.service.restart();
  await sees(page, 'Welcome back');
  expect(await page.getByText('The creator is offline').count()).toBe(0);
  expect(await page.getByRole('textbox').inputValue()).toBe('while away');
  expect([stage.callsWith('while away'), await stage.runsUsed(link)]).toEqual([1, 1]);
});

test('a link is held while its tool has changed, and says so when the tool is gone', async () => {
  const link = await stage.share();
  const page = await stage.open(link.url);
  await page.getByRole('textbox').waitFor();
  stage.tell('change', 'description', 'Something else');
  stage.tell('change', 'result', text('Changed'));
  await guestOf(link.url).run({ note: 'change' });
  await expect.poll(() => stage.service.owner('GET', '/held-tools')).toHaveLength(1);
  await comeBack(page);
  await sees(page, 'The tool has changed');

  const [{ id, fingerprint }] = await stage.service.owner('GET', '/held-tools');
  await stage.service.owner('POST', '/held-tools/accept', { tools: [{ id, fingerprint }] });
  await comeBack(page);
  await expect.poll(() => canRun(page)).toBe(true);

  await stage.service.owner('DELETE', '/servers/puppet');
  await comeBack(page);
  await sees(page, 'The tool is not available right now');
  expect(await canRun(page)).toBe(false);
});
