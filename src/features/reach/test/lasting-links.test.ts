import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { beforeAll, expect, test } from 'vitest';
import { launchChromium } from '../../../../test/support/browser.ts';
import { newIdentity, startRelayProgram } from '../../../../test/support/relay.ts';
import { atFileEnd, guestOf } from '../../../../test/support/service.ts';
import { standInTunnel } from '../../../../test/support/tunnel.ts';
import { addressStatement } from '../../../platform/address/contract/host-key.ts';
import { freePort } from '../tunnel/connector.ts';
import { extractPages, hostAt, visit } from './links.ts';
import { startNginx } from './nginx.ts';

const mayChange = 'These addresses may change';
let [tunnel, browser] = [{}, {}];

beforeAll(async () => {
  tunnel = await standInTunnel();
  browser = await launchChromium(tunnel.chromium);
  atFileEnd(() => browser.close());
});

/** Passes connections on to a relay, and keeps every byte that is sent to it. */
async function wiretap(relayOrigin) {
  const heard = [];
  const tap = createServer((peer) => {
    pipeline(peer, connect(new URL(relayOrigin).port, '127.0.0.1'), peer, () => {});
    peer.on('data', (bytes) => heard.push(bytes));
  }).listen(0, '127.0.0.1');
  await once(tap, 'listening');
  atFileEnd(() => tap.close());
  return { origin: `http://127.0.0.1:${tap.address().port}`, heard: () => Buffer.concat(heard).toString('latin1') };
}

test('a directory link outlasts a new tunnel and restarts of relay and host, and the relay never hears its token', async () => {
  const relay = await startRelayProgram();
  const tap = await wiretap(relay.origin);
  const { service, tally, link, called } = await hostAt(tap.origin, tunnel.env);
  expect(link.url).toMatch(new RegExp(`^${tap.origin}/h/[0-9a-f]{32}#`));
  const guest = await visit(browser, link.url);
  await guest.start('first');
  await expect.poll(called).toEqual(['first']);

  await relay.stop('SIGKILL');
  process.kill(tunnel.launches()[0].pid, 'SIGKILL');
  await relay.startAgain();
  await expect.poll(async () => (await service.owner('POST', '/reach/retry')).state).toBe('reachable');
  expect(new Set(tunnel.launches().map(({ hostname }) => hostname)).size).toBe(2);
  tally.release('gate');
  await guest.sees('FIRST');
  expect(await guest.programPanel(`https://${tunnel.launches()[1].hostname}/s`)).toContain(mayChange);

  await guest.box.fill('second');
  await service.stop();
  await guest.page.reload();
  await guest.sees('The creator is offline');
  await service.restart();
  await expect.poll(() => guest.box.inputValue()).toBe('second');
  await guest.start('second');
  await guest.sees('SECOND');

  expect(guest.page.url()).toBe(link.url);
  expect(called()).toEqual(['first', 'second']);
  expect(tap.heard()).toContain('/address HTTP/1.1');
  expect(tap.heard()).not.toContain(guestOf(link.url).token.split('.')[1]);
  await guest.page.close();
});

test("a directory's page uploads to the host and downloads from it, across origins", async () => {
  const relay = await startRelayProgram();
  const { service } = await hostAt(relay.origin, tunnel.env);
  expect(await extractPages(browser, (await service.share('pdf/extract_pages')).url, '2')).toEqual(['two']);
});

test('the page sends its token nowhere on the word of another key', async () => {
  const relay = await startRelayProgram();
  const [host, impostor] = [newIdentity(), newIdentity()];
  const origin = 'https://impostor.trycloudflare.com';
  const statement = addressStatement(relay.origin, origin);
  const page = await browser.newPage();
  const calls = [];
  let signed = impostor.sign(statement);
  await page.route('**/address', (route) => route.fulfill({ json: { origin, ...signed } }));
  await page.route(`${origin}/**`, (route) => calls.push(route.request().url()) && route.abort());
  await page.goto(`${relay.origin}/h/${host.id}#${'a'.repeat(24)}.${'b'.repeat(43)}`);
  await page.getByText('The creator is offline').waitFor();
  expect(calls).toEqual([]);

  signed = host.sign(statement);
  await expect.poll(() => calls).toContain(`${origin}/s/api/v1/link`);
  await page.close();
});

test('a carried link outlasts the loss and return of a replica behind nginx, and a crash of its host', async () => {
  const replicas = await Promise.all([1, 2].map(() => startRelayProgram(['--carry', '--trust-proxy', '127.0.0.1'])));
  const replicaPorts = replicas.map(({ origin }) => new URL(origin).port);
  const nginx = await startNginx({ address: '127.0.0.1', port: await freePort(), replicaPorts });
  const { service, tally, link, called } = await hostAt(nginx.origin, { NODE_EXTRA_CA_CERTS: nginx.cert });
  const hostsAt = () => Promise.all(replicas.map(async ({ health }) => (await health()).hosts));
  const before = await hostsAt();
  const holder = replicas[before.indexOf(1)];

  const guest = await visit(browser, link.url);
  await guest.start('first');
  await expect.poll(called).toEqual(['first']);
  await holder.stop('SIGKILL');
  tally.release('gate');
  await guest.sees('FIRST');

  await holder.startAgain();
  await expect.poll(hostsAt).toEqual(before);
  await service.stop('SIGKILL');
  await guest.start('second');
  await guest.sees('Reconnecting…');
  await service.restart();
  await guest.sees('SECOND');
  expect(await guest.programPanel(link.url.split('#')[0])).not.toContain(mayChange);
  expect(called()).toEqual(['first', 'second']);
  await guest.page.close();
});
