import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { describe, expect, test } from 'vitest';
import { connectAgent, enrolAgent, nextRequest } from '../../../../test/support/agent.ts';
import { accessibilityFaults, launchChromium } from '../../../../test/support/browser.ts';
import { movableClock } from '../../../../test/support/clock.ts';
import { hasFeatures } from '../../../../test/support/features.ts';
import { newDevice, portOf, signingOwner, signLink, startCli } from '../../../../test/support/passkeys.ts';
import { send } from '../../../../test/support/raw-http.ts';
import { registeredRoutes } from '../../../../test/support/routes.ts';
import { atFileEnd, guestOf, runCli, startService, tempFolder } from '../../../../test/support/service.ts';
import { codeOf, connectTally, filesHolding } from '../../../../test/support/tally.ts';
import { reachBecomes } from '../../../../test/support/tunnel.ts';
import { apiClient } from '../../contract/api-client.ts';
import { pathsIn } from '../../system/paths.ts';
import { passkeyLimits, SIGNED_HEADER, tokenOf } from '../contract/passkeys.ts';

const clock = movableClock();
const [service, browser] = await Promise.all([startService({ env: clock.env }), launchChromium()]);
atFileEnd(() => browser.close());
const tally = await connectTally(service);
await service.owner('POST', '/passed-servers/add', { name: 'tally' });
const [agent, laptop] = await Promise.all([connectAgent(service), newDevice(browser)]);
const owner = signingOwner(service, laptop);
const firstKey = await owner.enrol('Laptop');
const signPage = `${service.origins.console}/sign`;
const aLink = { toolId: 'text/text_cleanup', localOnly: true, runsLimit: 2 };

/** Sends a request with the owner's key alone, which gets it an address at which to sign. */
async function start(...request) {
  const refusal = await service.owner(...request).catch((error) => error);
  expect(refusal.code).toBe('signature_required');
  const { url } = refusal.details.data;
  const again = apiClient(`${service.origins.console}/api`, service.ownerKey, { [SIGNED_HEADER]: tokenOf(url) });
  const link = signLink(service.origins.console, url);
  return {
    url,
    link,
    challenge: () => link('POST', '/challenge'),
    offer: (answer) => link('POST', '/signature', answer),
    repeat: (...other) => codeOf(again(...(other.length > 0 ? other : request))),
  };
}

async function askToShare(title, settings = {}) {
  const { draft } = await agent.call('sharelet_create_share', { tool_id: 'tally/echo', title, ...settings });
  return service.owner('GET', `/approvals/${draft.id}`);
}

test('an agent asks, the CLI waits for a signature despite --yes, and a guest runs the narrowed link', async () => {
  const { id } = await askToShare('Shout');
  const cli = startCli(service, ['approvals', 'approve', id, '--yes', '--narrow', 'runs=2']);
  await laptop.visit(await cli.nextAddress());
  await laptop.sees('Share tally/echo on this computer only');
  expect(await laptop.page.locator('.entries').first().innerText()).toMatch(/Runs\s+2\n/);
  expect(await accessibilityFaults(laptop.page)).toEqual([]);
  expect((await agent.call('sharelet_list_shares')).shares).toEqual([]);

  await laptop.press('Sign with passkey');
  expect(await cli.ended).toMatchObject({ code: 0, json: { state: 'approved' } });
  const [share] = (await agent.call('sharelet_list_shares')).shares;
  expect(share.max_calls).toBe(2);
  expect((await guestOf(share.url).run({ text: 'signed for' })).state).toBe('succeeded');
});

test('a public draft opens no tunnel until it is signed, and the agent gets no address while there is none', async () => {
  const { id, digest } = await askToShare('For everyone', { public: true });
  const change = await start('POST', `/approvals/${id}/approve`, { digest });
  expect((await service.owner('GET', '/reach')).state).toBe('idle');
  await owner.sign(change.url);
  expect(await change.repeat()).toBe('accepted');
  await reachBecomes(service, 'unreachable');
  const share = (await agent.call('sharelet_list_shares')).shares.find(({ title }) => title === 'For everyone');
  expect(share.note).toContain('cannot reach');
  expect(JSON.stringify(share)).not.toContain('http');
  await agent.call('sharelet_revoke_share', { share_id: share.id });
});

test("a program that relays the service's own proof from another port is sent no key", async () => {
  const seen = [];
  const impostor = createServer(async ({ url, headers }, reply) => {
    seen.push(headers.authorization);
    reply.end(await (await fetch(service.origins.console + url)).text());
  });
  const record = JSON.parse(readFileSync(service.paths.serviceRecord, 'utf8'));
  record.origins.console = `http://127.0.0.1:${await portOf(impostor)}`;
  const stale = pathsIn(tempFolder());
  mkdirSync(stale.stateDir);
  writeFileSync(stale.serviceRecord, JSON.stringify(record));
  expect((await runCli(['status', '--json', '--data-dir', stale.dataDir])).json).toEqual({ running: false });
  expect(seen).toEqual(['Bearer none']);
});

test('declining on the page ends the command, and the page holds no credential', async () => {
  const cli = startCli(service, ['images', 'on'], 'sk-not-for-the-page');
  const url = await cli.nextAddress();
  const { subject } = await signLink(service.origins.console, url)('GET', '/request');
  expect(subject).toMatchObject({ request: 'PATCH /api/images', entries: { key: '••••••' } });
  await laptop.visit(url);
  await laptop.press('Deny');
  expect(await cli.ended).toMatchObject({ code: 1, json: { error: { code: 'denied' } } });
  expect(filesHolding(service.dataDir, 'sk-not-for-the-page')).toEqual([]);
});

test.each([
  ['/servers', { name: 'shop', command: 'shop', env: { GITHUB_PAT: 'hunter22', DB_PASS: 'hunter22', MODE: 'seen' } }],
  ['/servers', { name: 'shop', command: 'seen', env: { DATABASE: 'postgres://app:hunter22@localhost/shop' } }],
  ['/servers', { name: 'shop', command: 'shop', args: ['--pwd', 'hunter22', '--api-key=hunter22', 'seen'] }],
  ['/servers', { name: 'shop', commandLine: "SMTP_PASS='a hunter22' shop --token hunter22 seen" }],
  ['/servers', { name: 'shop', url: 'http://127.0.0.1/seen?api_key=hunter22' }],
  ['/links', { ...aLink, title: 'seen', inputs: { '/api_key': { access: { kind: 'fixed', value: 'hunter22' } } } }],
  ...(hasFeatures('bell') ? [['/bell', { webhook: 'https://seen.invalid/hunter22' }, 'PATCH']] : []),
])('the page for %s %j shows all but the credential', async (path, body, method = 'POST') => {
  const { link } = await start(method, path, body);
  const shown = JSON.stringify(await link('GET', '/request'));
  expect(shown).toContain('seen');
  expect(shown).not.toContain('hunter22');
  await link('POST', '/denial');
});

test('changing the access to one input needs a signature, and relabelling it does not', async () => {
  const { id } = await owner.api('POST', '/links', { toolId: 'tally/echo', localOnly: true });
  const change = (rule) => codeOf(service.owner('PATCH', `/links/${id}`, { ruleChanges: { '/text': rule } }));
  expect([await change({ label: 'Words' }), await change({ access: { kind: 'open' } })]).toEqual([
    'accepted',
    'signature_required',
  ]);
  await service.owner('POST', `/links/${id}/close`);
});

if (hasFeatures('secrets'))
  test("another feature's command waits for a signature too, and its secret stays off the page", async () => {
    await service.owner('PUT', '/secrets/DEPLOY_KEY', { value: 'the-first-value' });
    const cli = startCli(service, ['secret', 'set', 'DEPLOY_KEY'], 'the-second-value');
    const { subject } = await owner.sign(await cli.nextAddress());
    expect(subject).toMatchObject({ request: 'PUT /api/secrets/DEPLOY_KEY', entries: { value: '••••••' } });
    expect((await cli.ended).code).toBe(0);
    expect(filesHolding(service.dataDir, 'the-second-value')).toEqual([]);
  });

test('a listed tool is called once its approval is signed, and a denial needs no signature', async () => {
  await service.owner('POST', '/gated-tools/add', { name: 'tally/note' });
  const allowed = agent.call('tally__note', { text: 'gated yes' });
  const { id, digest } = await nextRequest(service);
  await start('POST', `/approvals/${id}/approve`, { digest });
  expect(tally.calls('gated')).toEqual([]);
  await owner.api('POST', `/approvals/${id}/approve`, { digest });
  await allowed;

  const refused = codeOf(agent.call('tally__note', { text: 'gated no' }));
  await service.owner('POST', `/approvals/${(await nextRequest(service)).id}/deny`);
  expect(await refused).toBe('denied');
  expect(tally.calls('gated')).toEqual([{ text: 'gated yes' }]);
});

describe('a signature', () => {
  test('is spent once, even by six requests at a time', async () => {
    const change = await start('POST', '/links', aLink);
    await owner.sign(change.url);
    const codes = await Promise.all(Array.from({ length: 6 }, () => change.repeat()));
    expect(codes.toSorted()).toEqual(['accepted', ...Array(5).fill('bad_signature')]);
  });

  test('does not fit a second request for the same thing, or a second challenge', async () => {
    const [first, second] = [await start('POST', '/links', aLink), await start('POST', '/links', aLink)];
    const answer = await laptop.answer(signPage, await first.challenge());
    for (const change of [second, first]) {
      await change.challenge();
      await expect(change.offer(answer)).rejects.toThrow(/challenge/);
      expect(await change.repeat()).toBe('bad_signature');
    }
  });

  test.each([
    ['other arguments', 'POST', '/links', { ...aLink, runsLimit: 200 }],
    ['another route', 'POST', '/links/named', aLink],
    ['another query', 'POST', '/links?x=1', aLink],
  ])('does not cover %s', async (_what, ...other) => {
    const change = await start('POST', '/links', aLink);
    await owner.sign(change.url);
    expect(await change.repeat(...other)).toBe('bad_signature');
  });

  test("by a key that is not enrolled is refused, also under an enrolled key's id", async () => {
    const stranger = await newDevice(browser);
    const { url } = await service.owner('POST', '/passkeys/invitations', { name: 'Stranger' });
    const { subject } = await owner.sign(url, stranger);
    await start('PUT', `/passkeys/keys/${subject.keyId}`);

    const change = await start('POST', '/links', aLink);
    const answer = (options) => stranger.answer(signPage, { ...options, allowCredentials: [] });
    await expect(change.offer(await answer(await change.challenge()))).rejects.toThrow(/not enrolled/);
    const options = await change.challenge();
    const disguised = { ...(await answer(options)), id: options.allowCredentials[0].id };
    // Its counter would give it away before its signature is looked at.
    const data = Buffer.from(disguised.response.authenticatorData, 'base64url');
    data.writeUInt32BE(1e6, 33);
    disguised.response.authenticatorData = data.toString('base64url');
    await expect(change.offer(disguised)).rejects.toThrow(/does not match the key/);
    expect(await change.repeat()).toBe('bad_signature');
  });

  test('made on another port of localhost is refused, though the browser allows it', async () => {
    const change = await start('POST', '/links', aLink);
    const otherPort = `http://localhost:${new URL(service.origins.guest).port}/s`;
    await expect(change.offer(await laptop.answer(otherPort, await change.challenge()))).rejects.toThrow(/origin/);
    expect(await change.repeat()).toBe('bad_signature');
  });

  test('without user verification is refused', async () => {
    const change = await start('POST', '/links', aLink);
    await laptop.authenticator('setResponseOverrideBits', { isBadUV: true });
    const answer = await laptop.answer(signPage, await change.challenge());
    await laptop.authenticator('setResponseOverrideBits', { isBadUV: false });
    await expect(change.offer(answer)).rejects.toThrow(/verification required/);
  });

  test('can be neither given nor used after its time', async () => {
    const [signed, unsigned] = [await start('POST', '/links', aLink), await start('POST', '/links', aLink)];
    await owner.sign(signed.url);
    const answer = await laptop.answer(signPage, await unsigned.challenge());
    clock.pass(passkeyLimits.waitSeconds);
    expect(await codeOf(unsigned.offer(answer))).toBe('unknown_link');
    expect(await signed.repeat()).toBe('bad_signature');
  });

  test('does not revive a request that has expired', async () => {
    const { id, digest } = await askToShare('Too late');
    clock.pass(3500);
    const change = await start('POST', `/approvals/${id}/approve`, { digest });
    await owner.sign(change.url);
    clock.pass(100);
    expect(await change.repeat()).toBe('expired');
    expect(await codeOf(service.owner('POST', `/approvals/${id}/approve`, { digest }))).toBe('expired');
  });

  test('is waited for by a bounded number of requests', async () => {
    clock.pass(passkeyLimits.waitSeconds);
    for (let count = 0; count < passkeyLimits.waiting; count++) await start('POST', '/links', aLink);
    expect(await codeOf(service.owner('POST', '/links', aLink))).toBe('busy');
    clock.pass(passkeyLimits.waitSeconds);
  });
});

describe('on every registered route', async () => {
  const routes = await registeredRoutes();
  const writes = (list) => list.filter(({ method }) => method !== 'GET');

  test("an agent's key loosens nothing, even with a signature that the owner has given", async () => {
    const { key } = await enrolAgent(service, 'walker');
    const { id, digest } = await askToShare('Not by an agent');
    const change = await start('POST', `/approvals/${id}/approve`, { digest });
    await owner.sign(change.url);
    const reads = ['/links', '/approvals', '/passkeys', '/gated-tools', '/passed-servers', '/ceilings', '/ledger/head'];
    const grants = () => Promise.all(reads.map((path) => service.owner('GET', path)));
    const before = await grants();

    const headers = { [SIGNED_HEADER]: tokenOf(change.url) };
    const signPaths = ['challenge', 'signature', 'denial'].map((name) => ({
      method: 'POST',
      url: `/sign/api/${name}`,
    }));
    // Anyone may pause, which would show as a change.
    const agentWrites = writes(routes.agent).filter(({ url }) => url !== '/agent/hermes/pause');
    for (const { method, url } of [...writes(routes.owner), ...agentWrites, ...signPaths]) {
      const address = service.origins.console + url.replace(/:\w+|\*/g, id);
      const { status } = await send(address, { method, key, headers, body: JSON.stringify({ digest }) });
      if (!url.startsWith('/agent/')) expect([url, status]).toEqual([url, url.startsWith('/api/') ? 401 : 404]);
    }
    expect(await grants()).toEqual(before);
    expect(await change.repeat()).toBe('accepted');
  });
});

test('tightening needs no signature, and undoing it does', async () => {
  const { id } = await owner.api('POST', '/links', aLink);
  await service.owner('PATCH', `/links/${id}`, { runsLimit: 1 });
  await start('PATCH', `/links/${id}`, { runsLimit: 2 });
  await service.owner('POST', `/links/${id}/pause`);
  await start('POST', `/links/${id}/resume`);
  await service.owner('POST', `/links/${id}/close`);
  await service.owner('PATCH', '/images', { key: null });
  await service.owner('DELETE', '/servers/tally');
  await start('POST', '/servers', { name: 'tally', command: 'node' });
});

test('phone approvals are refused under a temporary address', async () => {
  await expect(owner.api('PUT', '/passkeys/phone', { on: true })).rejects.toThrow(/lasting HTTPS address/);
  expect(await codeOf(owner.enrol('Phone', laptop, 'phone'))).toBe('conflict');
});

test("adding and removing a key are signed, and a removed key's signature is void", async () => {
  const spare = await newDevice(browser);
  const cli = startCli(service, ['passkeys', 'add', 'Spare']);
  await spare.visit(await cli.nextAddress());
  await spare.press('Make the passkey');
  await owner.sign(await cli.nextAddress());
  const { json: added } = await cli.ended;
  expect(added).toEqual({ id: expect.any(String), name: 'Spare', host: 'localhost', addedAt: expect.any(Number) });

  const change = await start('POST', '/links', aLink);
  await owner.sign(change.url, spare);
  const { keys } = await owner.api('DELETE', `/passkeys/keys/${added.id}`);
  expect(keys.map(({ name }) => name)).toEqual(['Laptop']);
  expect(await change.repeat()).toBe('bad_signature');
});

test('the recovery code removes every key, once, however it is typed, and the ledger holds', async () => {
  const { recoveryCode } = await owner.api('POST', '/passkeys/recovery-code');
  expect(filesHolding(service.dataDir, recoveryCode.replaceAll('-', ''))).toEqual([]);
  const recover = (code) => codeOf(service.owner('POST', '/passkeys/recover', { code }));
  for (const wrong of ['', firstKey.recoveryCode]) expect(await recover(wrong)).toBe('forbidden');

  const typed = `\uFEFF ${recoveryCode.toUpperCase().replaceAll('-', ' ').replaceAll('0', 'O')}\r\n`;
  expect((await startCli(service, ['passkeys', 'recover'], typed).ended).json.keys).toEqual([]);
  expect(await codeOf(service.owner('POST', '/links', aLink))).toBe('accepted');
  await owner.enrol('New laptop');
  expect(await recover(recoveryCode)).toBe('forbidden');

  const verdict = await service.owner('GET', '/ledger/verdict');
  expect(verdict.fault).toBeUndefined();
  expect(verdict.signatures).toBeGreaterThan(10);
});
