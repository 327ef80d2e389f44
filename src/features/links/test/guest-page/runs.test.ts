import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterEach, expect, test } from 'vitest';
import { accessibilityFaults } from '../../../../../test/support/browser.ts';
import { guestOf } from '../../../../../test/support/service.ts';
import { reachBecomes, standInTunnel } from '../../../../../test/support/tunnel.ts';
import { downloadBy, run, sees, startStage, text } from './stage.ts';

const stage = await startStage(await standInTunnel());
afterEach(stage.dismissGuests);

/** Through the stand-in tunnel, which withholds each reply to a GET until it is complete. */
async function publicUrl() {
  const { id } = await stage.share({ localOnly: false });
  await reachBecomes(stage.service, 'reachable');
  return (await stage.service.owner('GET', `/links/${id}`)).url;
}

test('a queued run is found again after a dropped connection, a reload and a new tab', async () => {
  const link = await stage.share({ parallel: 1 });
  await guestOf(link.url).start({ note: 'ahead' });
  const page = await stage.open(link.url);
  await run(page, 'behind');
  await sees(page, 'You are next.');
  await page.reload();
  await sees(page, 'You are next.');

  await page.context().setOffline(true);
  stage.tell('ahead', 'result', text('First'));
  await sees(page, 'You are offline');
  await page.context().setOffline(false);
  await sees(page, 'Working…');

  const newTab = await page.context().newPage();
  await page.close();
  stage.tell('behind', 'result', text('Worth the wait'));
  await newTab.goto(link.url);
  await sees(newTab, 'Worth the wait');
  expect([stage.callsWith('behind'), await stage.runsUsed(link)]).toEqual([1, 2]);
});

test('a run whose reply is lost is not repeated, by a retry or by a reload', async () => {
  const link = await stage.share();
  const page = await stage.open(link.url);
  let lost = 0;
  stage.tell('once', 'result', text('Only once'));
  await page.route('**/runs', async (route) => {
    await route.fetch();
    await route.abort();
    lost++;
  });
  await run(page, 'once');
  await expect.poll(() => lost).toBeGreaterThan(1);
  await page.reload();
  await sees(page, 'Only once');
  expect([stage.callsWith('once'), await stage.runsUsed(link)]).toEqual([1, 1]);
  await page.unrouteAll({ behavior: 'ignoreErrors' });
});

test('a reload never sends a request that did not arrive', async () => {
  const link = await stage.share();
  const page = await stage.open(link.url);
  await page.route('**/runs', (route) => route.abort());
  await run(page, 'unsent');
  await sees(page, 'Reconnecting…');
  await page.reload();
  await sees(page, 'Your last request was not carried out.');
  expect(await page.getByRole('textbox').inputValue()).toBe('unsent');
  expect(await stage.runsUsed(link)).toBe(0);
});

test('progress and the result come through a proxy that buffers replies', async () => {
  const page = await stage.open(await publicUrl());
  await run(page, 'slow');
  stage.tell('slow', 'progress', { progress: 1, total: 4, message: '<b>Reading</b>' });
  await sees(page, '25%');
  await sees(page, '<b>Reading</b>');
  expect(await accessibilityFaults(page)).toEqual([]);
  stage.tell('slow', 'progress', { progress: 3, total: 4 });
  await sees(page, '75%');
  stage.tell('slow', 'result', text('Through at last'));
  await sees(page, 'Through at last');
});

test('cancelling says whether the run counted', async () => {
  const link = await stage.share({ parallel: 1 });
  const [running, queued] = await Promise.all([stage.open(link.url), stage.open(link.url)]);
  await run(running, 'running');
  await sees(running, 'Working…');
  await run(queued, 'queued');
  await sees(queued, 'Waiting in line');
  await queued.getByRole('button', { name: 'Cancel' }).click();
  await sees(queued, 'This did not count as a run.');
  await running.getByRole('button', { name: 'Cancel' }).click();
  await sees(running, 'This counted as one run.');
  expect([stage.callsWith('queued'), await stage.runsUsed(link)]).toEqual([0, 1]);
});

test('a guest who runs into the rate limit waits, and can give up at no cost', async () => {
  const link = await stage.share({ ratePerMinute: 1 });
  stage.tell('early', 'result', text('Early'));
  const page = await stage.open(link.url);
  await guestOf(link.url).run({ note: 'early' });
  await run(page, 'too soon');
  await sees(page, 'The tool is busy');
  await page.getByRole('button', { name: 'Cancel' }).click();
  await sees(page, 'No run was used.');
  expect(await stage.runsUsed(link)).toBe(1);
});

test('two guests see only their own results, and "Start over" leaves none behind', async () => {
  const link = await stage.share();
  const [ann, bo] = await Promise.all([stage.open(link.url), stage.open(link.url)]);
  await Promise.all([run(ann, 'first'), run(bo, 'second')]);
  stage.tell('first', 'result', text('For the first guest'));
  stage.tell('second', 'result', text('For the second guest'));
  await Promise.all([sees(ann, 'For the first guest'), sees(bo, 'For the second guest')]);
  await bo.reload();
  await sees(bo, 'For the second guest');
  expect(await ann.content()).not.toContain('second guest');
  expect(await bo.content()).not.toContain('first guest');

  await Promise.all([ann.waitForEvent('load'), ann.getByRole('button', { name: 'Start over' }).click()]);
  expect(await ann.getByRole('textbox').inputValue()).toBe('');
  expect(await ann.locator('.guest-run').count()).toBe(0);
});

test("a tool's error stays with the owner, and its refusal is read in the guest's language", async () => {
  const page = await stage.open((await stage.share()).url);
  stage.tell('broken', 'result', { ...text('No such file /home/owner/key'), isError: true });
  await run(page, 'broken');
  await sees(page, 'The tool reported an error.');
  expect(await page.content()).not.toContain('/home/owner');

  const refusal = { reason: 'encrypted_pdf', message: 'That PDF is locked.' };
  stage.tell('locked', 'result', { ...text('Locked'), isError: true, _meta: { 'sharelet/refusal': refusal } });
  await run(page, 'locked');
  await sees(page, 'That PDF is locked.');
  await page.getByLabel('Language').selectOption('de');
  await sees(page, 'Ein PDF ist durch ein Passwort');
});

test('the curl example runs in a shell with exactly what was typed', async () => {
  const typed = `it's "$HOME" \`id\` $(id) \\ !!\nünï`;
  const page = await stage.open((await stage.share()).url);
  await page.getByText('Use from a program').click();
  await page.getByRole('textbox').fill(typed);
  await sees(page, 'ünï"');
  stage.tell(typed, 'result', text('From a shell'));
  const command = await page.getByRole('region', { name: 'curl' }).locator('pre').textContent();
  await promisify(execFile)('sh', ['-c', command], { env: { PATH: process.env.PATH } });
  await expect.poll(() => stage.callsWith(typed)).toBe(1);

  const { bytes } = await downloadBy(page, 'Download OpenAPI description');
  expect(JSON.parse(bytes).paths).toHaveProperty(['/runs', 'post']);
  expect(await page.getByText('These addresses may change').count()).toBe(0);
  expect(await accessibilityFaults(page)).toEqual([]);
});

test('the examples warn of an address that may change', async () => {
  const page = await stage.open(await publicUrl());
  await page.getByText('Use from a program').click();
  await sees(page, 'MCP address');
  expect(await page.getByText('These addresses may change').count()).toBe(1);
});

test('a question in mid-run survives a reload with its half-made answer', async () => {
  stage.tell('asking', 'question', {
    message: 'For how many?',
    requestedSchema: { type: 'object', properties: { people: { type: 'integer' } }, required: ['people'] },
  });
  // A server of its own: one that has had a run cancelled cannot say for a while whose question it asks.
  await stage.connectPuppet('asker');
  const page = await stage.open((await stage.share({}, 'asker/work')).url);
  await run(page, 'asking');
  await page.getByLabel('People').fill('4');
  await page.reload();
  await sees(page, 'For how many?');
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByRole('button', { name: 'Continue' }).click();
  await sees(page, 'Heard {"action":"accept","content":{"people":4}}');
});

test('Enter does not send a half-made answer to a question with several fields', async () => {
  const properties = { people: { type: 'integer' }, children: { type: 'integer' } };
  stage.tell('booking', 'question', { message: 'Who is coming?', requestedSchema: { type: 'object', properties } });
  await stage.connectPuppet('booker');
  const page = await stage.open((await stage.share({}, 'booker/work')).url);
  await run(page, 'booking');
  await page.getByLabel('People').pressSequentially('4\n');
  await page.getByLabel('Children').fill('2');
  await page.getByRole('button', { name: 'Continue' }).click();
  await sees(page, 'Heard {"action":"accept","content":{"people":4,"children":2}}');
});
