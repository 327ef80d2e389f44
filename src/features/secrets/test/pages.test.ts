import { expect, test } from 'vitest';
import { approve, connectAgent, nextRequest } from '../../../../test/support/agent.ts';
import { accessibilityFaults, launchChromium, phone } from '../../../../test/support/browser.ts';
import { enterConsole } from '../../../../test/support/console.ts';
import { secretShapes } from '../../../../test/support/sample-secrets.ts';
import { digestOf, setSecret } from '../../../../test/support/secrets.ts';
import { atFileEnd, runCli, startService } from '../../../../test/support/service.ts';
import { reachBecomes, standInTunnel } from '../../../../test/support/tunnel.ts';

const tunnel = await standInTunnel();
const service = await startService({ env: tunnel.env });
const [agent, browser] = await Promise.all([connectAgent(service), launchChromium(tunnel.chromium)]);
atFileEnd(() => browser.close());
const ask = (name, why = 'To deploy') => agent.call('secret_request', { name, why });

async function digestIn(name) {
  const script = `printf %s "$${name}" | sha256sum`;
  const { stdout } = await runCli(['--data-dir', service.dataDir, 'secret', 'run', name, '--', 'sh', '-c', script]);
  return stdout.slice(0, 64);
}

async function visit(url) {
  const page = await (await browser.newContext(phone)).newPage();
  const sent = [];
  page.on('request', (request) => sent.push(`${request.url()} ${request.postData()}`));
  await page.goto(url);
  await page.getByRole('heading').waitFor();
  return {
    page,
    sent,
    async enter(value) {
      await page.getByLabel('Secret').fill(value);
      await page.getByRole('button', { name: 'Save secret' }).click();
    },
    says: (name) => page.getByRole('heading', { name }).waitFor(),
  };
}

test('a request opens no tunnel, its link works once, and the agent learns only the name', async () => {
  const value = secretShapes['accented password']('pages');
  const { url } = await ask('DEPLOY', '<img src=x onerror="document.title=1">');
  expect(new URL(url).hostname).toMatch(/^(localhost|127\.0\.0\.1)$/);
  expect(tunnel.launches()).toEqual([]);
  const waiting = agent.call('secret_list', { waitFor: 'DEPLOY' });

  const [first, second] = [await visit(url), await visit(url)];
  expect(await first.page.locator('blockquote').innerText()).toContain('<img src=x');
  expect(await accessibilityFaults(first.page)).toEqual([]);
  await first.enter(value);
  await first.says('Saved');
  expect(first.sent.join()).toContain('"data"');
  expect(first.sent.join()).not.toContain(value);
  expect(await waiting).toEqual({ secrets: [{ name: 'DEPLOY', use: 'commands' }], stillRequested: [] });

  await second.enter('another value 1');
  await second.says('This link no longer works');
  expect(await digestIn('DEPLOY')).toBe(digestOf(value));
});

test('a link replaces a secret only after approval, and never one that was set meanwhile', async () => {
  const early = await visit((await ask('SHARED')).url);
  await setSecret(service, 'SHARED', 'from the owner 1');
  await early.enter('from the link 1');
  await early.says('This link no longer works');
  expect(await digestIn('SHARED')).toBe(digestOf('from the owner 1'));

  const asking = ask('SHARED');
  await approve(service, await nextRequest(service));
  const approved = await visit((await asking).url);
  await approved.page.getByText('This replaces').waitFor();
  await approved.enter('from the link 2');
  await approved.says('Saved');
  expect(await digestIn('SHARED')).toBe(digestOf('from the link 2'));
});

test('the public address serves the page only while the owner allows phones', async () => {
  const { url: local } = await ask('EARLY');
  expect((await fetch(`${service.origins.guest}${new URL(local).pathname}`)).status).toBe(404);

  await service.cli('secret', 'phones', 'on');
  await reachBecomes(service, 'reachable');
  const { url } = await ask('FROM_PHONE');
  expect(url).toMatch(/^https:\/\/.*\.trycloudflare\.com\/secret#/);
  const away = await visit(url);
  await away.enter('typed on a phone 1');
  await away.says('Saved');
  expect(await digestIn('FROM_PHONE')).toBe(digestOf('typed on a phone 1'));
  await service.cli('secret', 'phones', 'off');
});

test('the console adds a key from a file, binds, rotates and deletes it', async () => {
  const pem = secretShapes['PEM key']('pages');
  const { page, dialog, open, press, fill, sees, checkScreen } = await enterConsole(browser, service);
  await open('secrets');
  await press('Add a secret');
  await fill('Name', 'PATH', dialog);
  await dialog.locator('input[type=file]').setInputFiles({ name: 'key.pem', mimeType: '', buffer: Buffer.from(pem) });
  await sees('Lines taken: 6');
  await press('Save', dialog);
  await sees('steers programs');
  await checkScreen();
  await fill('Name', 'SIGNING', dialog);
  await press('Save', dialog);
  await press('New value: SIGNING');
  expect(await digestIn('SIGNING')).toBe(digestOf(pem));

  await fill('Secret', 'rotated value 1', dialog);
  await press('Save', dialog);
  await press('Edit: SIGNING');
  expect(await digestIn('SIGNING')).toBe(digestOf('rotated value 1'));
  await fill('Only for these hosts (optional)', 'https://API.example.com/, *.example.org', dialog);
  await press('Save', dialog);
  await sees('Only for api.example.com, *.example.org.');
  await checkScreen();

  await press('Delete: SIGNING');
  await press('Delete', dialog);
  await page.getByText('SIGNING', { exact: true }).waitFor({ state: 'detached' });
  expect(await service.owner('GET', '/secrets')).not.toContainEqual(expect.objectContaining({ name: 'SIGNING' }));
});
