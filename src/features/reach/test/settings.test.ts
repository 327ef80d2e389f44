import { get } from 'node:http';
import { beforeAll, expect, test } from 'vitest';
import { accessibilityFaults, desktop, launchChromium, phone } from '../../../../test/support/browser.ts';
import { enrolmentKey, startRelayProgram } from '../../../../test/support/relay.ts';
import { atFileEnd, guestOf, startService } from '../../../../test/support/service.ts';
import { edgeFor } from '../../../../test/support/stand-ins/edge.ts';
import { isRunning, standInProgram } from '../../../../test/support/stand-ins/program.ts';
import { reachBecomes } from '../../../../test/support/tunnel.ts';
import { shareText } from './links.ts';

const name = 'laptop.stand-in.ts.net';
const theirs = { TCP: { 443: { HTTPS: true } }, Web: { [`${name}:443`]: { Handlers: { '/': { Text: 'private' } } } } };
let browser = {};

beforeAll(async () => {
  browser = await launchChromium();
  atFileEnd(() => browser.close());
});

async function settingsOf(service, options = desktop) {
  const page = await browser.newPage(options);
  await page.goto(await service.entryAddress());
  await page.locator('main h1').waitFor();
  await page.goto(`${service.origins.console}/#/settings`);
  const section = page.getByRole('region', { name: 'Public address' });
  const way = (title) => section.getByRole('listitem').filter({ has: page.getByRole('heading', { name: title }) });
  return { page, section, way };
}

test("one click gives a lasting Funnel address, and the owner's other routes are left alone", async () => {
  const tailscale = standInProgram('tailscale');
  const edge = await edgeFor(tailscale, name);
  const open = () => tailscale.launches().filter(({ pid, route }) => route && isRunning(pid));
  tailscale.plan({ background: theirs, needsConsent: true });
  let service = await startService({ env: { SHARELET_TAILSCALE: tailscale.file } });
  const link = await shareText(service);
  const { page, section } = await settingsOf(service);

  await section.getByRole('button', { name: 'Use Funnel' }).click();
  const consent = section.getByRole('link', { name: 'Allow it in Tailscale' });
  expect(await consent.getAttribute('href')).toBe('https://login.tailscale.com/f/funnel?node=stand-in');
  expect(await accessibilityFaults(page)).toEqual([]);
  tailscale.plan({ background: theirs });
  await section.getByText('Reachable', { exact: true }).waitFor();
  await page.close();
  const { url } = await service.owner('GET', `/links/${link.id}`);
  expect(url).toContain(`https://${name}:8443/s#`);
  expect(open().map(({ args }) => args.at(-1))).toEqual([service.origins.guest]);

  // Port 443 is free now, but links already sent name the other.
  tailscale.plan({});
  service = await service.restart();
  expect(await reachBecomes(service, 'reachable')).toMatchObject({ via: 'tailscale', stableApi: true });
  expect((await service.owner('GET', `/links/${link.id}`)).url).toBe(url);
  const { base, token } = guestOf(url);
  const reply = await edge.request(`${base}/link`, { headers: { authorization: `Bearer ${token}` } });
  expect(JSON.parse(reply.text)).toMatchObject({ title: link.title, stableAddress: true });

  await service.owner('POST', `/links/${link.id}/close`);
  await expect.poll(open).toEqual([]);
  for (const [plan, code] of [
    [{ state: 'NeedsLogin' }, 'tailscale_stopped'],
    [{ background: { TCP: { 8443: { HTTPS: true } } } }, 'funnel_port_taken'],
  ]) {
    tailscale.plan(plan);
    await service.owner('POST', '/reach/retry');
    await expect.poll(async () => (await service.owner('GET', '/reach')).problem?.code).toBe(code);
  }
  expect(tailscale.launches().filter(({ unexpected }) => unexpected)).toEqual([]);
});

test('an own address and a relay are set up, with each mistake named', async () => {
  const [service, relay, otherRelay] = await Promise.all([
    startService({ env: { SHARELET_TAILSCALE: 'no-such-tailscale' } }),
    startRelayProgram(['--carry']),
    startRelayProgram(),
  ]);
  const { page, section, way } = await settingsOf(service, { ...phone, colorScheme: 'dark' });
  await way('Tailscale Funnel').getByText('is not installed').waitFor();
  async function submit(label, value) {
    await section.getByLabel(label, { exact: true }).fill(value);
    await page.keyboard.press('Enter');
  }

  await way('Your own address').getByRole('button', { name: 'Set up' }).click();
  await submit('Address', 'ftp://localhost');
  await section.getByText('It must use HTTPS').waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await submit('Address', relay.origin);
  await section.getByText('does not lead to Sharelet').waitFor();
  await way('Your own address').getByRole('button', { name: 'Change' }).click();
  await submit('Address', ` ${service.origins.guest}/ `);
  await section.getByText('Reachable', { exact: true }).waitFor();

  await way('Relay').getByRole('button', { name: 'Set up' }).click();
  await section.getByLabel('Relay address').fill(relay.origin);
  await submit('Enrolment key', 'a guess');
  await section.getByText('refused the enrolment key').waitFor();
  await way('Relay').getByRole('button', { name: 'Change' }).click();
  await submit('Enrolment key', enrolmentKey);
  await section.getByText('Reachable', { exact: true }).waitFor();
  expect((await shareText(service)).url).toContain(`${relay.origin}/h/`);
  expect(JSON.stringify(await service.owner('GET', '/reach/settings'))).not.toContain(enrolmentKey);

  await service.owner('PUT', '/reach/settings', { via: 'relay', url: otherRelay.origin });
  expect((await reachBecomes(service, 'unreachable')).problem.code).toBe('relay_key_missing');
  await expect.poll(relay.health).toMatchObject({ hosts: 0 });
});

test('--public-origin names the links, admits that name alone, and cannot be changed in the console', async () => {
  const service = await startService({ args: ['--public-origin', 'https://Tools.Example.com/'] });
  expect((await shareText(service)).url).toMatch(/^https:\/\/tools\.example\.com\/s#/);
  const statusUnder = (host) =>
    new Promise((resolve) =>
      get(`${service.origins.guest}/s`, { headers: { host } }, (reply) => resolve(reply.resume().statusCode)),
    );
  expect([await statusUnder('tools.example.com'), await statusUnder('other.example.com')]).toEqual([200, 421]);

  await expect(service.owner('PUT', '/reach/settings', { via: 'tunnel' })).rejects.toThrow('--public-origin');
  const { section } = await settingsOf(service);
  await section.getByText('--public-origin').waitFor();
  expect(await section.getByRole('list').getByRole('button').count()).toBe(0);
});
