import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchChromium } from '../../../../../test/support/browser.ts';
import { enterConsole } from '../../../../../test/support/console.ts';
import { hasFeatures } from '../../../../../test/support/features.ts';
import { atFileEnd, startService, tempFolder } from '../../../../../test/support/service.ts';

const [service, browser] = await Promise.all([startService(), launchChromium()]);
atFileEnd(() => browser.close());
await service.connect('reports', process.execPath, join(import.meta.dirname, 'report-server.js'));
const [first, second] = [await enterConsole(browser, service), await enterConsole(browser, service)];
const { owner } = service;

const wide = realpathSync(tempFolder());
const [narrow, other] = [join(wide, 'narrow'), join(wide, 'other')];
for (const folder of [narrow, other]) mkdirSync(folder);

const conflict = first.page.getByRole('alert').filter({ hasText: 'changed elsewhere' });
const section = (name) => first.page.getByRole('region', { name, exact: true });
const saved = (tab) => tab.sees('Take back access');

/** Opens a new link's Edit page in the first tab, and then narrows its folder in the second. */
async function narrowedMeanwhile() {
  const inputs = {
    '/input_path': { access: { kind: 'folder', path: wide } },
    '/output_path': { access: { kind: 'download', fileName: 'out.txt' } },
  };
  const { id } = await service.share('reports/convert', { localOnly: true, inputs });
  for (const tab of [first, second]) await tab.open('links', id, 'edit');
  await first.page.getByLabel('Folder', { exact: true }).waitFor();
  await second.fill('Folder', narrow);
  await second.press('Save');
  await saved(second);
  return () => owner('GET', `/links/${id}`);
}

test('saving a title and a label keeps a folder that another tab has narrowed', async () => {
  const link = await narrowedMeanwhile();
  await first.fill('Title', 'Renamed');
  await first.press('Relabel Input path');
  await first.fill('Label', 'Which file?');
  await first.press('Save');
  await saved(first);
  expect(await link()).toMatchObject({
    title: 'Renamed',
    inputs: { '/input_path': { label: 'Which file?', access: { path: narrow } } },
  });
});

test('a change to that same folder is refused until it has been shown, and what was typed stays', async () => {
  const link = await narrowedMeanwhile();
  await first.fill('Title', 'Typed');
  await first.fill('Folder', other);
  await first.press('Save');
  expect(await conflict.innerText()).toContain(`Input path Inside one folder · ${narrow}`);
  await first.checkScreen();
  await first.page.keyboard.press('Enter');
  await first.page.getByRole('button', { name: 'Save' }).dispatchEvent('click', { detail: 2 });
  expect(await conflict.count()).toBe(1);
  expect(await link()).toMatchObject({ title: 'convert', inputs: { '/input_path': { access: { path: narrow } } } });
  await first.press('Save');
  await saved(first);
  expect(await link()).toMatchObject({ title: 'Typed', inputs: { '/input_path': { access: { path: other } } } });
});

test('a rule for a group does not override a newer one inside it unseen', async () => {
  const { id } = await service.share('reports/report', { localOnly: true });
  await first.open('links', id, 'edit');
  await first.page.getByRole('combobox', { name: 'Style', exact: true }).selectOption({ label: 'Fixed value' });
  await first.fill('Colour', 'teal', first.page.locator('.input-rows'));
  await first.page.locator('.input-rows').getByRole('textbox', { name: 'Size' }).fill('12');
  expect((await service.cli('edit', id, '--fix', '/sections/*/style/size=9')).code).toBe(0);
  await first.press('Save');
  expect(await conflict.innerText()).toContain('Size Fixed value · 9');
});

test('two commands that edit different inputs at once both take effect', async () => {
  const { id } = await service.share('reports/report', { localOnly: true });
  await Promise.all([
    service.cli('edit', id, '--range', '/rows=1..5'),
    service.cli('edit', id, '--label', '/region=Where'),
  ]);
  expect((await owner('GET', `/links/${id}`)).inputs).toEqual({
    '/rows': { access: { kind: 'range', min: 1, max: 5 } },
    '/region': { label: 'Where' },
  });
});

if (hasFeatures('secrets'))
  test("a secret's dialog keeps newer rules, and shows those that it would replace", async () => {
    const hosts = 'Only for these hosts (optional)';
    const secret = async () => (await owner('GET', '/secrets'))[0];
    await owner('PUT', '/secrets/SHOP_TOKEN', { value: 'the-first-value' });
    for (const tab of [first, second]) {
      await tab.open('secrets');
      await tab.page.getByRole('button', { name: /^Edit/ }).click();
    }
    await second.fill(hosts, 'shop.invalid');
    await second.page.getByLabel('Let it expire').check();
    await second.press('Save');
    await second.dialog.waitFor({ state: 'detached' });
    const narrowed = await secret();
    await first.fill('User name (optional, not secret)', 'ann');
    await first.press('Save');
    await first.dialog.waitFor({ state: 'detached' });
    expect(await secret()).toEqual({ ...narrowed, hosts: ['shop.invalid'], username: 'ann' });

    await first.open('secrets');
    await first.page.getByRole('button', { name: /^Edit/ }).click();
    await first.fill(hosts, 'shop.invalid, more.invalid');
    await owner('PATCH', '/secrets/SHOP_TOKEN', { hosts: ['only.invalid'] });
    await first.press('Save');
    expect(await conflict.innerText()).toContain('only.invalid');
    expect((await secret()).hosts).toEqual(['only.invalid']);
  });

if (hasFeatures('secrets'))
  test('adding a secret does not replace one of that name which came meanwhile', async () => {
    await first.open('secrets');
    await first.press('Add a secret');
    await first.fill('Name', 'LATE_TOKEN');
    await first.dialog.locator('input[type=password]').fill('the-second-value');
    const earlier = await owner('PUT', '/secrets/LATE_TOKEN', { value: 'the-first-value', hosts: ['shop.invalid'] });
    await first.press('Save');
    await first.sees('exists already');
    expect(await owner('GET', '/secrets')).toContainEqual(earlier);
  });

test('an untouched ceiling stays as another tab has lowered it', async () => {
  for (const tab of [first, second]) {
    await tab.open('settings');
    await tab.press('Change Generated images');
  }
  await second.fill('Ceiling', '3');
  await second.press('Save', second.dialog);
  await second.dialog.waitFor({ state: 'detached' });
  await first.press('Save', first.dialog);
  await first.dialog.waitFor({ state: 'detached' });
  expect((await owner('GET', '/ceilings')).generation.limit).toBe(3);
});

const local = (path) => `http://127.0.0.1:${new URL(service.origins.console).port}${path}`;

const forms = [
  {
    form: 'ceiling',
    type: () => first.press('Change Generated images').then(() => first.fill('Ceiling', '50')),
    meanwhile: ['PUT', '/ceilings/generation', { limit: 2 }],
    save: () => first.press('Save', first.dialog),
    shown: 'Ceiling 2',
    read: async () => (await owner('GET', '/ceilings')).generation.limit,
    values: [2, 50],
  },
  {
    form: 'webhook',
    type: () => first.fill('Webhook address', local('/mine')),
    meanwhile: ['PATCH', '/bell', { webhook: local('/theirs') }],
    save: () => first.press('Save', section('Bell')),
    shown: local('/theirs'),
    read: async () => (await owner('GET', '/bell')).webhook,
    values: [local('/theirs'), local('/mine')],
  },
  {
    form: 'image model',
    type: () =>
      first.page
        .getByText('Model and address')
        .click()
        .then(() => first.fill('Model', 'mine')),
    meanwhile: ['PATCH', '/images', { model: 'theirs' }],
    save: () => first.press('Save', section('Images')),
    shown: 'Model theirs',
    read: async () => (await owner('GET', '/images')).model,
    values: ['theirs', 'mine'],
  },
  {
    form: 'public address',
    type: () =>
      first.page
        .getByRole('button', { name: 'Set up' })
        .first()
        .click()
        .then(() => first.fill('Address', local(''))),
    meanwhile: ['PUT', '/reach/settings', { via: 'origin', origin: service.origins.local }],
    save: () => first.press('Use this address'),
    shown: `Your own address · ${service.origins.local}`,
    read: async () => (await owner('GET', '/reach/settings')).choice.origin,
    values: [service.origins.local, local('')],
  },
];

test.each(forms.filter(({ form }) => form !== 'webhook' || hasFeatures('bell')))(
  'the $form form shows a newer value before it replaces it',
  async ({ type, meanwhile, save, shown, read, values }) => {
    await first.open('settings');
    await type();
    await owner(...meanwhile);
    await save();
    expect(await conflict.innerText()).toContain(shown);
    expect(await read()).toBe(values[0]);
    await save();
    await expect.poll(read).toBe(values[1]);
  },
);
