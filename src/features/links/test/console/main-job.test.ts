import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { accessibilityFaults, launchChromium, phone } from '../../../../../test/support/browser.ts';
import { enterConsole } from '../../../../../test/support/console.ts';
import { atFileEnd, realServer, startService, tempFolder } from '../../../../../test/support/service.ts';
import { standInTunnel } from '../../../../../test/support/tunnel.ts';

const memoryFile = join(tempFolder(), 'memory.jsonl');
const tunnel = await standInTunnel();
const [service, browser] = await Promise.all([startService({ env: tunnel.env }), launchChromium(tunnel.chromium)]);
atFileEnd(() => browser.close());
await Promise.all([
  service.connect('everything', ...realServer('everything')),
  service.connect('memory', 'env', `MEMORY_FILE_PATH=${memoryFile}`, ...realServer('memory')),
]);
const { page, dialog, open, press, sees, copy, checkScreen } = await enterConsole(browser, service);

async function guestAt(address) {
  expect(address).toMatch(/^https:\/\/[\w-]+\.trycloudflare\.com\/s#/);
  const guest = await (await browser.newContext(phone)).newPage();
  await guest.goto(address);
  return guest;
}

test('two clicks copy a public link, which a guest runs on a phone', async () => {
  await checkScreen();
  await page.getByRole('searchbox').fill('sum');
  await press('Share Get Sum Tool');
  const address = await copy('Copy link');
  await sees('Reachable from anywhere', dialog);
  await sees('This address is temporary', dialog);
  await dialog.getByRole('img', { name: 'QR code of the link' }).waitFor();
  await checkScreen();
  await open('activity');
  await sees('No runs yet');

  const guest = await guestAt(address);
  await guest.getByLabel('A', { exact: true }).fill('40');
  await guest.getByLabel('B', { exact: true }).fill('2,5');
  await press('Run', guest);
  await sees('The sum of 40 and 2.5 is 42.5.', guest);
  await sees(/^took \d/, page.getByRole('listitem').filter({ hasText: 'Succeeded' }));
});

test('a tool that writes is confirmed for each share, and takes nested input', async () => {
  await open('tools');
  await page.getByRole('searchbox').fill('create entities');
  await press('Share Create Entities');
  await sees('It is not marked read-only', dialog);
  await checkScreen();
  await press('Cancel', dialog);
  expect(await service.owner('GET', '/links')).not.toContainEqual(
    expect.objectContaining({ toolId: 'memory/create_entities' }),
  );
  await press('Share Create Entities');
  await press('Share anyway', dialog);

  const guest = await guestAt(await copy('Copy link'));
  await guest.getByLabel('Name', { exact: true }).fill('Łódź');
  await guest.getByLabel('Entity type').fill('city');
  const observations = guest.getByRole('group', { name: 'Observations' });
  await observations.getByRole('textbox').fill('has trams');
  await observations.getByRole('button', { name: /^Add/ }).click();
  await observations.getByRole('textbox').last().fill('is in Poland');
  await press('Run', guest);
  await sees('has trams', guest.getByRole('table'));
  expect(JSON.parse(readFileSync(memoryFile, 'utf8'))).toEqual({
    type: 'entity',
    name: 'Łódź',
    entityType: 'city',
    observations: ['has trams', 'is in Poland'],
  });
  expect(await accessibilityFaults(guest)).toEqual([]);

  await press('Done', dialog);
  await press('Share Create Entities');
  await sees('It is not marked read-only', dialog);
});

test('a destructive tool is listed with the reason, and cannot be shared', async () => {
  await open('tools');
  await page.getByRole('searchbox').fill('delete_entities');
  const row = page.getByRole('listitem').filter({ hasText: 'Delete Entities' });
  await sees('can delete or overwrite data', row);
  expect(await row.getByRole('button').count()).toBe(0);
  await open('tools', 'share', 'memory/delete_entities');
  await sees('can delete or overwrite data');
  expect(await page.getByRole('button', { name: 'Create link' }).count()).toBe(0);
});
