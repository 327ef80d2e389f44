import { expect, test } from 'vitest';
import { phone } from '../../../../../test/support/browser.ts';
import { enterConsole } from '../../../../../test/support/console.ts';
import { guestOf } from '../../../../../test/support/service.ts';
import { startStage, text } from '../guest-page/stage.ts';

const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>';

const stage = await startStage();
const { service, share, tell } = stage;
const { page, dialog, open, press, sees, fill, copy, checkScreen } = await enterConsole(stage.browser, service);
const saved = (link) => service.owner('GET', `/links/${link.id}`);

test('with no links, the list leads to the tools', async () => {
  await open('links');
  await sees('Nothing is shared right now');
  await checkScreen();
  await page.getByRole('link', { name: 'Share a tool' }).click();
  await page.getByRole('searchbox').waitFor();
});

test('a link is paused, topped up, extended, replaced and closed', async () => {
  const link = await share();
  await open('links', link.id);
  await press('Pause');
  await sees('until you resume it');
  await expect(guestOf(link.url).start({ note: 'paused' })).rejects.toMatchObject({ code: 'paused' });
  await press('Resume');

  await press('Top up');
  await fill('Runs to add', '0');
  await press('Top up', dialog);
  await sees('Enter 1 or more', dialog);
  await checkScreen();
  await fill('Runs to add', ' ５ ');
  await page.keyboard.press('Enter');
  await sees('0 of 25 used');

  await press('Extend');
  await fill('Extend by', '3');
  await dialog.getByLabel('Unit').selectOption('hours');
  await press('Extend', dialog);
  await expect.poll(() => saved(link)).toMatchObject({ status: 'active', expiresAt: link.expiresAt + 3 * 3_600_000 });

  await press('Replace link');
  await press('Replace link', dialog);
  await expect.poll(() => page.getByRole('textbox', { name: 'Link' }).inputValue()).not.toBe(link.url);
  await expect(guestOf(link.url).api('GET', '/link')).rejects.toMatchObject({ code: 'unknown_link' });
  const replacement = guestOf(await copy('Copy link', page));
  expect(await replacement.api('GET', '/link')).toMatchObject({ runsLeft: 25 });

  await press('Close link');
  await press('Close link', dialog);
  await sees('closed for good');
  await expect(replacement.api('GET', '/link')).rejects.toMatchObject({ code: 'closed' });
});

test("runs appear as they happen, with the tool's own error as text", async () => {
  const link = await share({ title: MARKUP });
  await open('links', link.id);
  await sees('No runs yet');
  await guestOf(link.url).start({ note: 'fails' });
  await sees('Running');
  tell('fails', 'result', { ...text(`Disk full ${MARKUP}`), isError: true });
  await sees(`Disk full ${MARKUP}`);
  tell('works', 'result', text('Fine'));
  await guestOf(link.url).run({ note: 'works' });
  await sees('Succeeded: 1', page.locator('figcaption'));
  await sees('Other: 1', page.locator('figcaption'));
  expect(await page.locator('img, b').count()).toBe(0);
  await checkScreen();

  for (const screen of ['activity', 'links']) {
    await open(screen);
    await sees(MARKUP);
    expect(await page.locator('img, b').count()).toBe(0);
    await checkScreen();
  }
});

test('a changed tool holds its link until the owner has seen the difference', async () => {
  await stage.connectPuppet('fickle');
  const link = await share({}, 'fickle/work');
  await open('links', link.id);
  tell('changes', 'description', `Now\u202e ${MARKUP}`);
  await guestOf(link.url).start({ note: 'changes' });
  await sees('Guests wait until you accept');
  tell('changes', 'result', text('Done'));
  await sees('NowU+202E <img', page.locator('ins'));
  await open('tools');
  await page.getByRole('link', { name: 'Review changes' }).first().click();
  await sees('<b>bold</b>', page.locator('ins'));
  await checkScreen();
  await press('Accept');
  await sees('Nothing to review');
  expect(await saved(link)).toMatchObject({ status: 'active' });
  await open('tools');
  await sees('<b>bold</b>');
  expect(await page.locator('img, b').count()).toBe(0);
});

test('without a public address, the owner is told why and gets the local one', async () => {
  const link = await share({ localOnly: false });
  await open('links', link.id);
  await sees(/cannot reach this computer.*cloudflared/);
  expect(await page.getByLabel('Link for this computer').inputValue()).toBe(link.localUrl);
  expect(await page.getByRole('img', { name: 'QR code' }).count()).toBe(0);
});

test('a long list is fetched a page at a time', async () => {
  const holders = Array.from({ length: 30 }, (_, index) => `Guest ${index + 1}.`);
  await service.owner('POST', '/links/named', { toolId: 'puppet/work', localOnly: true, holders });
  const answer = page.waitForResponse(/api\/links\?/);
  await open('links');
  await sees('Guest 30.');
  expect(new URL((await answer).url()).searchParams.get('limit')).toBe('26');
  expect(await page.getByRole('listitem').count()).toBe(25);
  await press('Older');
  await sees('Guest 5.');
  expect(await page.getByText('Guest 6.').count()).toBe(0);
  await press('Newer');
  await sees('Guest 6.');
});

test('the ceiling is set in the settings, and a share past it offers to raise it', async () => {
  const { used } = (await service.owner('GET', '/ceilings')).execution;
  await open('settings');
  await press('Change All runs');
  await fill('Ceiling', `${used + 5}`, dialog);
  await press('Save', dialog);
  await sees(`${used} of ${used + 5} used`);
  await checkScreen();
  await open('tools');
  await press('Share Reading time');
  await sees('leaves 5, fewer than you are lending', dialog);
  await press('Raise the ceiling', dialog);
  await sees('Your link is ready', dialog);
  expect((await service.owner('GET', '/ceilings')).execution.limit).toBe(used + 20);
});

test('on a phone in Arabic and the dark, the menu leads to pages that fit', async () => {
  const owner = await enterConsole(stage.browser, service, { ...phone, locale: 'ar', colorScheme: 'dark' });
  await owner.checkScreen();
  await owner.press('القائمة');
  await owner.page.getByRole('link', { name: 'الروابط' }).click();
  await owner.sees('Guest 30.');
  await owner.checkScreen();
  await owner.page.getByRole('link', { name: 'Reading time' }).click();
  await owner.sees('آخر 24 ساعة');
  await owner.checkScreen();
  await owner.page.getByRole('link', { name: 'تعديل' }).click();
  await owner.sees('ما يراه الضيوف');
  await owner.checkScreen();
});

test('an entry address works once, and a stopped service is named as such', async () => {
  const address = await service.entryAddress();
  const [entry] = await Promise.all([page.waitForResponse(/api\/sessions/), page.goto(address)]);
  expect(entry.ok()).toBe(true);
  expect(page.url()).not.toContain('ticket');
  const stranger = await stage.open(address);
  await sees('This entry address no longer works', stranger);
  await service.stop();
  await sees('Sharelet has stopped');
  await checkScreen();
});
