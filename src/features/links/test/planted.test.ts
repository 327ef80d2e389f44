import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { connectAgent } from '../../../../test/support/agent.ts';
import { launchChromium } from '../../../../test/support/browser.ts';
import { enterConsole } from '../../../../test/support/console.ts';
import { mockServer, mockTool } from '../../../../test/support/mock-server.ts';
import { atFileEnd, guestOf, runCli, startService, tempFolder } from '../../../../test/support/service.ts';
import { connect, guestFor } from '../../servers/test/helpers.ts';
import { downloadBy } from './guest-page/stage.ts';

/** A formula, markup, shell syntax and terminal codes, around a word that says where they were planted. */
const planted = (place) => `=1+1<b data-planted>${place}</b>'"$(touch ran)\`touch ran\`\u009b2J\u001b]0;t\u0007\u202e`;
const asText = (place) => `<b data-planted>${place}</b>`;

const field = { type: 'string', title: planted('label'), description: planted('hint') };
const properties = { [planted('key')]: field, size: { enum: [planted('choice'), 'plain'] } };
const inputSchema = {
  type: 'object',
  properties: {
    rows: { type: 'array', minItems: 1, items: { type: 'object', properties, required: Object.keys(properties) } },
  },
  required: ['rows'],
};
const tool = mockTool(planted('name'), { title: planted('title'), description: planted('about'), inputSchema });
const changing = (description) => [tool, 'fail', 'ask', mockTool('changing', { description })];
const mock = mockServer(changing('plain'), { banner: planted('log'), name: planted('server') });

const [service, browser] = await Promise.all([startService(), launchChromium()]);
atFileEnd(() => browser.close());
await connect(service, 'odd', mock);
await connect(service, 'broken', mockServer([], { broken: planted('crash') }));
const link = await service.share(`odd/${tool.name}`, { localOnly: true });

const failing = { '/message': { access: { kind: 'fixed', value: planted('error') } } };
await (await guestFor(service, 'odd/fail', { inputs: failing })).run({});
const asking = await service.share('odd/fail', { localOnly: true, askEachRun: true });
await guestOf(asking.url).start({ message: planted('input') });
const agent = await connectAgent(service, { name: '<b data-planted>agent</b>' });
await agent.call('sharelet_create_share', { tool_id: 'odd/ask', title: planted('draft'), reason: planted('reason') });
mock.set(changing(planted('change')));
mock.announce();
await vi.waitUntil(async () => (await service.owner('GET', '/servers/odd')).heldTools, { timeout: 30_000 });

async function expectText(page, places) {
  for (const place of places) await expect.poll(() => page.locator('body').textContent()).toContain(asText(place));
  expect(await page.locator('[data-planted]').count()).toBe(0);
}

test('on the guest page, in its CSV and in its curl example', async () => {
  const page = await browser.newPage({ bypassCSP: true });
  await page.goto(link.url);
  await page.getByRole('textbox').fill(planted('typed'));
  await page.locator('form').getByRole('combobox').selectOption({ index: 1 });
  await expectText(page, ['title', 'about', 'label', 'hint', 'choice']);
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  const csv = (await downloadBy(page, 'Download CSV')).bytes.toString();
  expect(csv.match(/.?=1\+1/g)).toEqual(["'=1+1", "'=1+1", "'=1+1"]);

  await page.getByText('Use from a program').click();
  const command = await page.getByRole('region', { name: 'curl' }).locator('pre').textContent();
  await expectText(page, ['key', 'typed']);
  const cwd = tempFolder();
  const body = execFileSync('sh', ['-c', `curl() { printf %s "$7"; }; ${command}`], { cwd });
  expect(JSON.parse(body).input).toEqual({ rows: [{ [planted('key')]: planted('typed'), size: planted('choice') }] });
  expect(existsSync(join(cwd, 'ran'))).toBe(false);

  await page.goto('about:blank');
  await page.goto(
    (
      await service.share('odd/ask', {
        localOnly: true,
        inputs: { '/message': { access: { kind: 'fixed', value: planted('question') } } },
      })
    ).url,
  );
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  await expectText(page, ['question']);
});

test('in the console', async () => {
  const { page, open } = await enterConsole(browser, service, { bypassCSP: true });
  const screens = [
    [['tools'], ['title', 'about']],
    [['links'], ['title']],
    [['links', link.id], ['title']],
    [['activity'], ['error']],
    [['approvals'], ['input', 'agent', 'draft', 'reason']],
    [['agents'], ['agent']],
    [['servers'], ['crash']],
    [['ledger'], ['name']],
  ];
  for (const [path, places] of screens) {
    await open(...path);
    await expectText(page, places);
  }
});

test.each([
  ['tools', 'name'],
  ['links', 'title'],
  ['runs', 'error'],
  ['approvals', 'input'],
  ['approvals', 'draft'],
  ['agents', 'agent'],
  ['servers', 'crash'],
  ['servers log odd', 'log'],
  ['held', 'change'],
])('in the terminal, from "sharelet %s": the %s', async (words, place) => {
  const { stdout, stderr } = await runCli([...words.split(' '), '--data-dir', service.dataDir]);
  expect(stdout + stderr).toContain(asText(place));
  expect(stdout + stderr).not.toMatch(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/u);
});
