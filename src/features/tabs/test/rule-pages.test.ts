import { realpathSync } from 'node:fs';
import { expect, test } from 'vitest';
import { accessibilityFaults } from '../../../../test/support/browser.ts';
import { startService, tempFolder } from '../../../../test/support/service.ts';
import { questionWindow, startBrowser } from './extension.ts';

const [service, browser] = await Promise.all([startService(), startBrowser()]);
const { options } = browser;
const page = await browser.context.newPage();
await page.goto(await service.entryAddress());
await page.getByRole('link', { name: 'Tabs', exact: true }).click();

const rules = async () => (await service.owner('GET', '/tabs/rules')).browsers[0].rules;
const press = (on, name) => on.getByRole('button', { name, exact: true }).click();
const level = (on, name) => on.getByRole('radio', { name: new RegExp(`^${name}`) });

test('the console walks the owner through pairing', async () => {
  await press(page, 'Get a pairing code');
  await page.getByText('The code works once').waitFor();
  const [, folder, address, code] = await page.locator('.walk-through code').allTextContents();
  expect(folder).toMatch(/dist.extension$/);
  expect(await accessibilityFaults(page)).toEqual([]);

  await options.bringToFront();
  await options.getByLabel('Address', { exact: true }).fill(address);
  await options.getByLabel('Pairing code').fill('AAAAA');
  await press(options, 'Pair');
  await options.getByText('The code is wrong').waitFor();
  expect(await accessibilityFaults(options)).toEqual([]);
  await options.getByLabel('Pairing code').fill(code);
  await options.getByLabel('Name for this browser').fill('Work');
  await press(options, 'Pair');
  await options.getByText('Connected', { exact: true }).waitFor();

  await page.bringToFront();
  await page.getByRole('heading', { name: 'Safety level' }).waitFor();
  expect(await page.locator('.walk-through').count()).toBe(0);
});

test('tightening in the console applies at once', async () => {
  await level(page, 'Read').click();
  await page.getByLabel('Blocked sites', { exact: true }).fill('https://www.Bank.test/login, bücher.test');
  await press(page, 'Block');
  await expect.poll(rules).toMatchObject({ switches: ['devtools'], blockedSites: ['bank.test', 'xn--bcher-kva.test'] });
  await expect.poll(() => level(options, 'Read').isChecked()).toBe(true);
});

test('a site that is none is refused by name, and stays in the field', async () => {
  const field = page.getByLabel('Blocked sites', { exact: true });
  await field.fill('me@mail.test');
  await press(page, 'Block');
  await page.getByText('"me@mail.test" is not').waitFor();
  expect(await field.inputValue()).toBe('me@mail.test');
});

test('loosening shows the wait, then the result, and the warning about passwords', async () => {
  await level(page, 'Full').click();
  await page.getByText('Please confirm in the browser').waitFor();
  expect(await level(page, 'Read').isChecked()).toBe(true);
  expect(await accessibilityFaults(page)).toEqual([]);

  const asking = await questionWindow(browser);
  await asking.getByText('Enter passwords').waitFor();
  await asking.getByText('Allow all sites that are not blocked').waitFor();
  expect(await accessibilityFaults(asking)).toEqual([]);
  await browser.answer('Allow');

  await page.getByText('Confirmed in the browser').waitFor();
  expect(await level(page, 'Full').isChecked()).toBe(true);
  for (const each of [page, options]) await each.getByText('Agents may enter passwords').waitFor();
});

test('a loosening can be declined, or cancelled where it was asked for', async () => {
  await press(page, 'Remove: bank.test');
  await browser.answer('Decline');
  await page.getByText('Declined in the browser').waitFor();

  await press(page, 'Remove: bank.test');
  const asking = await questionWindow(browser);
  await Promise.all([asking.waitForEvent('close'), press(page, 'Cancel')]);
  await page.getByText('Cancelled.').waitFor();
  expect((await rules()).blockedSites).toContain('bank.test');
});

test('on the options page the owner loosens with no further step', async () => {
  await options.bringToFront();
  await level(options, 'Standard').click();
  await options.getByLabel('Ask before the first action').click();
  await press(options, '1 hour');
  await expect.poll(async () => Math.round(((await rules()).allowAllUntil - Date.now()) / 60_000)).toBe(60);
  await press(options, 'End now');
  await expect.poll(rules).toMatchObject({ allowAllUntil: 0, siteMode: 'ask' });
  expect(await options.getByText('Agents may enter passwords').count()).toBe(0);
});

test('upload folders are added and removed', async () => {
  const folder = realpathSync(tempFolder());
  await page.bringToFront();
  await page.getByLabel('Folder', { exact: true }).fill(folder);
  await press(page, 'Add');
  await press(page, `Remove: ${folder}`);
  await expect.poll(async () => (await service.owner('GET', '/tabs')).uploadFolders).toEqual([]);
});

test('each of several browsers has its own rules, which stay in view while it is closed', async () => {
  const second = await startBrowser();
  await second.settle({ level: 'extended' });
  await second.pair(service, 'Home');
  await page.getByLabel('Show the rules of Home').check();
  await expect.poll(() => level(page, 'Extended').isChecked()).toBe(true);
  await press(page, 'Work here: Home');
  await page.getByRole('button', { name: 'Work here: Work' }).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);

  await second.stop();
  await page.getByText('rules that this browser last reported').waitFor();
  expect(await level(page, 'Extended').isDisabled()).toBe(true);
  await press(page, 'Remove: Home');
  await expect.poll(() => level(page, 'Standard').isChecked()).toBe(true);
});

test('the options page follows the chosen language', async () => {
  await options.bringToFront();
  await options.getByLabel('Language').selectOption('ar');
  await options.getByRole('heading', { name: 'مستوى الأمان' }).waitFor();
  expect(await options.locator('html').getAttribute('dir')).toBe('rtl');
  expect(await accessibilityFaults(options)).toEqual([]);
});
