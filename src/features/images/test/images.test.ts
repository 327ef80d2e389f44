import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { recipes } from '../../../../packs/images/recipes.ts';
import { failing, giving, png, startOpenAi } from '../../../../test/packs/openai.ts';
import { accessibilityFaults, launchChromium, phone } from '../../../../test/support/browser.ts';
import { atFileEnd, cliPath, guestOf, offlineEnv, startService } from '../../../../test/support/service.ts';

const key = 'sk-test-4f9c2a7d81e6b305';
const { address, requests, replies } = await startOpenAi();
const service = await startService({ env: { OPENAI_API_KEY: 'sk-from-env', SHARELET_PACK_KEY: 'sk-from-env' } });
const { owner } = service;
const otter = { subject: 'an otter' };

const change = (settings) => owner('PATCH', '/images', settings);
const generation = async () => (await owner('GET', '/ceilings')).generation;
const lastDetail = async () => (await owner('GET', '/runs'))[0].errorDetail;
const guestFor = async (recipe) =>
  guestOf((await service.share(`images/${recipe}`, { localOnly: true, ceiling: 'keep' })).localUrl);
const filesHolding = (text) =>
  readdirSync(service.dataDir, { recursive: true })
    .map((name) => join(service.dataDir, name))
    .filter((file) => statSync(file).isFile() && readFileSync(file).includes(text));

beforeEach(() => void requests.splice(0));

test('images are off at first, whatever the environment holds', async () => {
  expect((await service.cli('images')).json).toEqual({
    hasKey: false,
    address: 'https://api.openai.com/v1',
    model: 'gpt-image-2',
  });
  const tools = (await owner('GET', '/tools')).filter(({ server }) => server === 'images');
  expect(tools.map(({ obstacle, risk }) => [obstacle, risk])).toEqual(Array(3).fill(['needs_setup', 'confirm']));
  await expect(guestFor('clay')).rejects.toMatchObject({ code: 'not_shareable' });
  expect(await generation()).toEqual({ used: 0, limit: 30 });
});

describe('with a key', () => {
  test('the CLI takes it from standard input', () => {
    const args = [cliPath, '--data-dir', service.dataDir, 'images', 'on', '--address', `${address}/`];
    const said = execFileSync(process.execPath, args, { input: `${key}\n`, env: offlineEnv(), encoding: 'utf8' });
    expect(said).toBe(`Images are on: gpt-image-2 at ${address}.\n`);
  });

  test.each(Object.keys(recipes))('%s makes one request, and the guest gets the picture', async (recipe) => {
    const before = await generation();
    const run = await (await guestFor(recipe)).run({ subject: 'an "otter"\nin a hat', style_notes: 'teal' });
    expect(run.result.content).toEqual([{ type: 'image', mimeType: 'image/png', data: png().toString('base64') }]);
    expect(requests).toMatchObject([{ method: 'POST', url: '/v1/images/generations', authorization: `Bearer ${key}` }]);
    const { prompt, ...fields } = requests[0].body;
    expect(fields).toEqual({
      model: 'gpt-image-2',
      n: 1,
      size: '1024x1024',
      quality: 'low',
      output_format: 'png',
      background: 'opaque',
      moderation: 'auto',
    });
    expect(prompt).toContain(recipes[recipe].direction);
    expect(prompt).toMatch(/"teal"\n.*"an \\"otter\\"\\nin a hat"$/);
    expect((await generation()).used).toBe(before.used + 1);
  });

  test.each([
    ['moderation', failing(400, { code: 'moderation_blocked' }), 'image_blocked', 'moderation_blocked'],
    ['a rate limit', failing(429, { code: 'rate_limit_exceeded' }), 'image_busy', 'rate_limit_exceeded'],
    ['no credit', failing(429, { type: 'insufficient_quota' }), 'image_unavailable', 'HTTP 429'],
    ['a wrong key', failing(401, { message: 'Wrong key sk-te***b305' }), 'image_unavailable', 'rejected the key'],
    ['an error that quotes the key', failing(500, { message: `Bad ${key}` }), 'image_unavailable', 'Bad •••'],
    ['an error page', (reply) => reply.writeHead(502).end('<html>'), 'image_unavailable', 'HTTP 502'],
    ['a redirect', (reply) => reply.writeHead(307, { location: '/v2' }).end(), 'image_unavailable', 'redirect'],
    ['a dropped connection', (reply) => reply.destroy(), 'image_unavailable', 'No usable reply'],
    ['a flood', (reply) => reply.end(Buffer.alloc(13 * 2 ** 20)), 'image_unavailable', '12 MiB'],
    ['a picture cut short', giving(png().subarray(0, -5)), 'image_unavailable', 'whole'],
    ['a damaged picture', giving(png().fill(7, 60, 64)), 'image_unavailable', 'whole'],
    ['another size', giving(png(16)), 'image_unavailable', '1024 × 1024'],
  ])('%s is told apart, and not retried', async (_name, reply, reason, detail) => {
    replies.push(reply);
    const run = await (await guestFor('clay')).run(otter);
    expect(run).toMatchObject({ state: 'failed', error: { reason } });
    expect(JSON.stringify(run)).not.toContain(detail);
    expect(await lastDetail()).toContain(detail);
    expect(requests).toHaveLength(1);
  });

  test('cancelling a run drops its request', async () => {
    const guest = await guestFor('clay');
    const arrived = new Promise((resolve) => replies.push(resolve));
    const [{ id }, reply] = await Promise.all([guest.start(otter), arrived]);
    await Promise.all([once(reply, 'close'), guest.api('POST', `/runs/${id}/cancel`)]);
    expect(requests).toHaveLength(1);
  });

  test('the key is in no plain file, reply or process argument', async () => {
    expect(filesHolding(key)).toEqual([]);
    const answers = await Promise.all(['/images', '/tools', '/servers', '/runs'].map((path) => owner('GET', path)));
    expect(JSON.stringify(answers)).not.toContain(key.slice(-4));
    const children = execFileSync('ps', ['-ww', '-o', 'args=', '--ppid', String(service.pid)], { encoding: 'utf8' });
    expect(children).toContain('packs/images.js');
    expect(children).not.toContain(key);
  });

  test.each(['\uFEFFsk-another-key\r\n', '"sk-another-key"', "export OPENAI_API_KEY='sk-another-key'"])(
    'a new key, given as %j, and a new model serve the next run',
    async (typed) => {
      await change({ key: typed, model: 'gpt-image-2.5' });
      await (await guestFor('clay')).run(otter);
      expect(requests).toMatchObject([{ authorization: 'Bearer sk-another-key', body: { model: 'gpt-image-2.5' } }]);
    },
  );

  test('the generation ceiling stops images, and nothing else', async () => {
    const guest = await guestFor('clay');
    await owner('PUT', '/ceilings/generation', { limit: (await generation()).used });
    await expect(guest.run(otter)).rejects.toMatchObject({ code: 'ceiling_reached' });
    const text = guestOf((await service.share('text/reading_time', { localOnly: true })).localUrl);
    expect((await text.run({ text: 'a' })).state).toBe('succeeded');
    expect(requests).toEqual([]);
    await owner('PUT', '/ceilings/generation', { limit: 30 });
  });

  test('turning images off leaves no key, and links refuse at no charge', async () => {
    const [guest, before] = [await guestFor('clay'), await generation()];
    expect((await service.cli('images', 'off')).json.hasKey).toBe(false);
    await expect(guest.run(otter)).rejects.toMatchObject({ code: 'tool_unavailable' });
    expect(await generation()).toEqual(before);
    expect([...filesHolding(key), ...filesHolding('sk-another-key')]).toEqual([]);
  });
});

test('the owner sets images up in the console', async () => {
  const browser = await launchChromium();
  atFileEnd(() => browser.close());
  const page = await browser.newPage(phone);
  await page.goto(await service.entryAddress());
  await page.getByRole('button', { name: 'Menu' }).click();
  await page.getByRole('navigation').getByRole('link', { name: 'Settings' }).click();
  const section = page.getByRole('region', { name: 'Images' });
  const keyField = section.getByLabel('OpenAI API key');
  await keyField.fill('not a key');
  await keyField.press('Enter');
  await section.getByText('That does not look like a key').waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);

  await keyField.fill(key);
  await section.getByRole('button', { name: 'Save' }).click();
  await section.getByText('Saved.', { exact: true }).waitFor();
  expect(await keyField.inputValue()).toBe('');
  expect((await (await guestFor('anime')).run(otter)).state).toBe('succeeded');

  await section.getByRole('button', { name: 'Remove key' }).click();
  await section.getByText('Off', { exact: true }).waitFor();
  expect(filesHolding(key)).toEqual([]);
});
