import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchChromium } from '../../../../../test/support/browser.ts';
import { enterConsole } from '../../../../../test/support/console.ts';
import { atFileEnd, guestOf, startService, tempFolder } from '../../../../../test/support/service.ts';

const [service, browser] = await Promise.all([startService(), launchChromium()]);
atFileEnd(() => browser.close());
await service.connect('reports', process.execPath, join(import.meta.dirname, 'report-server.js'));
const { page, dialog, open, press, sees, fill, copy, checkScreen } = await enterConsole(browser, service);

const preview = page.getByRole('region', { name: 'What guests see' });
const menuOf = (name) => page.locator('.input-rows').getByRole('combobox', { name, exact: true });
const rowOf = (name) => page.getByRole('listitem').filter({ has: page.getByRole('combobox', { name, exact: true }) });
const hasFocus = (control) => expect.poll(() => control.evaluate((box) => box.matches(':focus'))).toBe(true);
const newest = async () => (await service.owner('GET', '/links?limit=1'))[0];

async function choose(name, label) {
  await menuOf(name).selectOption({ label });
  return rowOf(name);
}

test('inputs are relabelled, narrowed and fixed at any depth, as the preview shows', async () => {
  await open('tools', 'share', 'reports/report');
  await fill('Title', 'Quarterly report');
  await sees('Quarterly report', preview);
  await press('Relabel Region');
  await hasFocus(page.getByLabel('Label', { exact: true }));
  await fill('Label', 'Where?');
  const region = await choose('Region', 'One of a list');
  await region.getByRole('group').getByRole('textbox').fill('north');
  await region.getByRole('button', { name: /^Add/ }).click();
  await region.getByRole('group').getByRole('textbox').last().fill('south');
  await fill('Highest', '50', await choose('Rows', 'Within a range'));
  await fill('Hosts', 'a.example, b.example', await choose('Logo URL', 'Listed hosts only'));
  const style = await choose('Style', 'Fixed value');
  await fill('Colour', 'teal', style);
  await page.getByLabel('Only on this computer').check();

  await press('Create link');
  await sees('Fill this in', style);
  await hasFocus(style.getByLabel('Size'));
  await fill('Size', '12', style);
  await preview.getByLabel('Colour').waitFor({ state: 'detached' });
  await sees('Where?', preview);
  await checkScreen();
  await press('Create link');

  const guest = guestOf(await copy('Copy link'));
  const { result } = await guest.run({ rows: 5, region: 'south', sections: [{ heading: 'Sales' }] });
  expect(JSON.parse(result.content[0].text).sections).toEqual([
    { heading: 'Sales', style: { colour: 'teal', size: 12 } },
  ]);
  expect((await newest()).inputs).toEqual({
    '/rows': { access: { kind: 'range', max: 50 } },
    '/region': { label: 'Where?', access: { kind: 'choices', values: ['north', 'south'] } },
    '/sections/*/style': { access: { kind: 'fixed', value: { colour: 'teal', size: 12 } } },
    '/logo_url': { access: { kind: 'hosts', hosts: ['a.example', 'b.example'] } },
  });
});

test('an edit keeps every rule that the owner did not touch, and a top-up made meanwhile', async () => {
  const inputs = {
    '/rows': { access: { kind: 'range', min: 1.234 } },
    '/region': { help: 'Pick one', access: { kind: 'choices', values: ['north', ' south '] } },
    '/sections/*/style/size': { access: { kind: 'fixed', value: 0 } },
    '/sections/*/heading': { access: { kind: 'fixed', value: '' } },
    '/logo_url': { access: { kind: 'open' } },
  };
  const link = await service.share('reports/report', { localOnly: true, inputs });
  await open('links', link.id, 'edit');
  await fill('Title', 'Renamed');
  await service.owner('PATCH', `/links/${link.id}`, { addRuns: 7 });
  await press('Save');
  await page.getByRole('heading', { name: 'Renamed' }).waitFor();
  const edited = await newest();
  expect(edited).toMatchObject({ runsLimit: 27, url: link.url });
  expect(edited.inputs).toEqual(inputs);
});

test('a required sensitive input leads the owner straight to the choice', async () => {
  const folder = realpathSync(tempFolder());
  await open('tools');
  await press('Share convert');
  await hasFocus(menuOf('Input path'));
  await sees('guests can name any file', rowOf('Input path'));
  await checkScreen();
  const source = await choose('Input path', 'Inside one folder');
  await fill('Folder', 'not/absolute', source);
  await source.locator('.setting-error').waitFor();
  await fill('Folder', folder, source);
  await press('Create link');
  await hasFocus(menuOf('Output path'));
  await fill('File name', 'out.txt', await choose('Output path', 'Guest downloads it'));
  await press('Create link');
  await sees('SQL', dialog.locator('.left-out'));
  const link = await newest();
  expect(link.inputs).toEqual({
    '/input_path': { access: { kind: 'folder', path: folder } },
    '/output_path': { access: { kind: 'download', fileName: 'out.txt' } },
  });

  await open('links', link.id, 'edit');
  await fill('Largest file, in MB', '2,5', await choose('Input path', 'Guest uploads a file'));
  await sees('guests can run any query', await choose('SQL', 'Open to anything'));
  await preview.locator('input[type=file]').waitFor({ state: 'attached' });
  await press('Save');
  await sees('Take back access');
  expect(await newest()).toMatchObject({
    inputs: {
      '/input_path': { access: { kind: 'upload', maxBytes: 2.5 * 2 ** 20 } },
      '/sql': { access: { kind: 'open' } },
    },
  });
});

test('a list of files that is an upload by default is not shown as left out', async () => {
  await open('tools', 'share', 'pdf/merge');
  expect(await menuOf('PDFs').locator(':checked').textContent()).toBe('Guest uploads a file');
  expect(await menuOf('Each item').count()).toBe(0);
});

test('several people each get a link of their own, on the terms given', async () => {
  await open('tools', 'share', 'reports/report');
  await fill('Runs', '1,000');
  await fill('Expires after', '2');
  await fill('Runs per minute', '0');
  await fill('Runs at once', '65');
  await page.getByLabel('Only on this computer').check();
  await page.getByLabel('One link per person').fill('Team A\n Team B \nTeam A');
  await press('Create link');
  await sees('“Team A” is listed twice');
  await hasFocus(page.getByLabel('Runs at once'));
  await fill('Runs at once', '2');
  await page.getByLabel('One link per person').fill('Team A\n Team B \n\n');
  await press('Create 2 links');
  const copied = await copy('Copy all, with names');
  await checkScreen();

  const [second, first] = await service.owner('GET', '/links?limit=2');
  expect(copied).toBe(`Team A: ${first.url}\nTeam B: ${second.url}`);
  expect(second).toMatchObject({ runsLimit: 1000, ratePerMinute: 0, parallel: 2, localOnly: true });
  expect(second.expiresAt - second.createdAt).toBe(2 * 86_400_000);
});
