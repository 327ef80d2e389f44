import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { connectAgent, nextRequest } from '../../../../test/support/agent.ts';
import { accessibilityFaults, launchChromium, phone as phoneScreen } from '../../../../test/support/browser.ts';
import { enterConsole } from '../../../../test/support/console.ts';
import { hasFeatures } from '../../../../test/support/features.ts';
import { addAuthenticator, newDevice, portOf, signLink } from '../../../../test/support/passkeys.ts';
import { send } from '../../../../test/support/raw-http.ts';
import { atFileEnd, guestOf, startService, tempFolder } from '../../../../test/support/service.ts';
import { makeCertificate } from '../../../../test/support/stand-ins/program.ts';
import { codeOf, connectTally } from '../../../../test/support/tally.ts';

const ORIGIN = 'https://share.example';

const service = await startService({ args: ['--public-origin', ORIGIN] });
// A ring would make the next one, which a test waits for, keep its distance.
if (hasFeatures('bell')) await service.owner('PATCH', '/bell', { mute: ['request'] });
const { key, cert } = makeCertificate(tempFolder(), 'DNS:share.example');
const proxyPort = await portOf(
  createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, (guest) =>
    pipeline(guest, connect(new URL(service.origins.guest).port, '127.0.0.1'), guest, () => {}),
  ),
);
const [browser, tally, agent] = await Promise.all([
  launchChromium({ hostRules: [`MAP share.example 127.0.0.1:${proxyPort}`], args: ['--ignore-certificate-errors'] }),
  connectTally(service),
  connectAgent(service),
]);
atFileEnd(() => browser.close());
const { page, dialog, press, open, sees, fill, copy, checkScreen } = await enterConsole(browser, service);
const authenticator = await addAuthenticator(page);
const askingLink = await service.share('tally/echo', { localOnly: true, askEachRun: true });
const stateOf = async (id) => (await service.owner('GET', `/approvals/${id}`)).state;
const askInWords = async (action) => (await agent.call('gate_challenge', { action })).challenge_id;
let recoveryCode = '';

test('the first passkey is added in Settings, and comes with a recovery code', async () => {
  await open('settings');
  await press('Add a passkey');
  await fill('Name', 'Laptop', dialog);
  await press('Make the passkey');
  await sees('It is shown once');
  await checkScreen();
  recoveryCode = await copy('Copy');
  await press('I have kept it');
  await sees('Not used yet');
  expect(await codeOf(service.share('tally/echo', { localOnly: true }))).toBe('signature_required');
});

describe('the inbox', () => {
  test("reveals unseen characters, sets the agent's words apart, and approves less than was asked", async () => {
    await open('approvals');
    await sees('Nothing is waiting for you');
    await agent.call('sharelet_create_share', { tool_id: 'tally/echo', title: 'Shout', max_calls: 9 });
    await agent.call('gate_challenge', {
      action: 'Tidy <b>up</b>\u202E',
      tool: 'wipe',
      arguments: { text: 'a\u200Bb' },
    });
    const call = page.getByRole('article', { name: 'Call wipe once' });
    expect(await call.getByRole('figure').innerText()).toMatch(/unverified\s+Tidy <b>up<\/b>U\+202E/);
    await sees('U+200B', call);
    await checkScreen();
    await press('Deny', call);
    await call.waitFor({ state: 'detached' });

    await press('Allow less…');
    await fill('Runs', '3', dialog);
    await press('Approve', dialog);
    await expect.poll(async () => (await agent.call('sharelet_list_shares')).shares).toMatchObject([{ max_calls: 3 }]);
  });

  test("holds a guest's run until the passkey has verified its owner", async () => {
    const guest = await (await browser.newContext(phoneScreen)).newPage();
    await guest.goto(askingLink.url);
    await guest.getByText('will read what you enter').first().waitFor();
    await guest.getByRole('textbox').first().fill('may I?');
    await guest.locator('form button[type=submit]').click();
    await open('approvals');
    await sees('may I?');

    await authenticator('setUserVerified', { isUserVerified: false });
    await press('Approve');
    await sees('No passkey was given');
    expect(tally.calls('may I')).toEqual([]);
    await authenticator('setUserVerified', { isUserVerified: true });
    await press('Approve');
    await guest.locator('.result-foot').waitFor();
    expect(tally.calls('may I')).toHaveLength(1);
    await guest.close();
  });
});

describe('a phone', async () => {
  const phone = await newDevice(browser, phoneScreen);
  const addressOf = async (id) => (await service.owner('GET', `/approvals/${id}/phone-link`)).url;
  const read = (url, origin = service.origins.guest) => codeOf(signLink(origin, url)('GET', '/request'));

  /** Sends a request as the CLI would, and signs it in the console's browser. */
  async function signedInConsole(...request) {
    const { url } = (await service.owner(...request).catch((error) => error)).details.data;
    await page.goto(url);
    await press('Sign with passkey');
    await sees('You can close this page');
    const [method, path, body] = request;
    const headers = { 'sharelet-signed': url.split('#')[1] };
    const options = { method, key: service.ownerKey, headers, body: JSON.stringify(body) };
    return (await send(`${service.origins.console}/api${path}`, options)).code ?? 'accepted';
  }

  test('gets no page until that is turned on, and its key is accepted by its code', async () => {
    expect((await send(`${service.origins.guest}/sign`)).status).toBe(404);

    await open('settings');
    await page.getByLabel('Approve from a phone').click();
    await press('Add a phone’s passkey');
    expect(JSON.stringify(await service.owner('GET', '/findings'))).toContain(`no passkey is enrolled for ${ORIGIN}`);
    await fill('Name', 'Phone', dialog);
    await press('Make the passkey');
    await phone.visit(await copy('Copy'));
    await phone.press('Make the passkey');
    await sees(await phone.page.locator('code').innerText(), dialog);
    await checkScreen();
    await press('Sign with passkey');
    await dialog.waitFor({ state: 'detached' });
    expect((await service.owner('GET', '/passkeys')).keys).toMatchObject([{}, { host: 'share.example' }]);
  });

  if (hasFeatures('bell'))
    test("gets a request's link from the bell, and signs it", async () => {
      const clicks = [];
      const ntfy = createServer(({ headers }, reply) => reply.end(() => clicks.push(headers.click)));
      const webhook = `http://127.0.0.1:${await portOf(ntfy)}/topic`;
      expect(await signedInConsole('PATCH', '/bell', { webhook, unmute: ['request'] })).toBe('accepted');
      const id = await askInWords('Water the fern');
      await expect.poll(() => clicks).toEqual([await addressOf(id)]);
      await phone.visit(clicks[0]);
      await phone.sees('Water the fern');
      expect(await accessibilityFaults(phone.page)).toEqual([]);
      await phone.press('Sign with passkey');
      expect(await agent.call('gate_verify', { challenge_id: id, wait_seconds: 20 })).toMatchObject({ approved: true });
    });

  test("has a link that opens only its own request, and that the console's key does not sign", async () => {
    const [id, other] = [await askInWords('Feed the cat'), await askInWords('Sell the cat')];
    await open('approvals');
    await press('Answer on a phone', page.getByRole('article').first());
    const url = await copy('Copy');
    expect(await read(url.replace(id, other))).toBe('unknown_link');
    expect(await read(url, service.origins.local)).toBe('not_found');
    expect(await codeOf(guestOf(url.replace(`${ORIGIN}/sign`, `${service.origins.guest}/s`)).api('GET', '/link'))).toBe(
      'unknown_link',
    );

    const link = signLink(service.origins.guest, url);
    const forOther = await signLink(service.origins.guest, await addressOf(other))('POST', '/challenge');
    await link('POST', '/challenge');
    await expect(link('POST', '/signature', await phone.answer(`${ORIGIN}/sign`, forOther))).rejects.toThrow(
      /challenge/,
    );
    const options = { ...(await link('POST', '/challenge')), rpId: 'localhost', allowCredentials: [] };
    const byConsole = await page.evaluate(async (json) => {
      const publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(json);
      return (await navigator.credentials.get({ publicKey })).toJSON();
    }, options);
    await expect(link('POST', '/signature', byConsole)).rejects.toThrow(/not enrolled for this address/);

    await phone.visit(url);
    await phone.press('Deny');
    await phone.sees('Nothing was done');
    expect([await stateOf(id), await stateOf(other)]).toEqual(['denied', 'pending']);
  });

  test('loses its links for good when it is turned off', async () => {
    const url = await addressOf((await nextRequest(service)).id);
    await service.owner('PUT', '/passkeys/phone', { on: false });
    expect(await read(url)).toBe('not_found');
    expect(await signedInConsole('PUT', '/passkeys/phone', { on: true })).toBe('accepted');
    expect(await read(url)).toBe('unknown_link');
  });
});

test('the ledger lists what was signed, and verifies against its head', async () => {
  new Database(service.paths.database)
    .exec(`INSERT INTO ledger VALUES (9999, '{"at":1,"event":"kite.flown","actor":"You","subject":""}', '')`)
    .close();
  await open('ledger');
  await sees('kite.flown');
  await sees('“You”');
  new Database(service.paths.database).exec('DELETE FROM ledger WHERE seq = 9999').close();
  await sees('Passkey: signed');
  await fill('An earlier head (optional)', await copy('Copy the head', page));
  await press('Verify');
  await sees(/The ledger is intact\. Entries: \d+\. Signatures: [1-9]/);
  await page.getByText('Passkey: signed').first().click();
  await sees('passkey.signed');
  await checkScreen();
  await fill('An earlier head (optional)', `1:${'x'.repeat(43)}`);
  await press('Verify');
  await sees('The ledger is broken at entry 1. It is not the exported head');
});

test("the console's last key stays while a phone has one, and the recovery code removes both", async () => {
  await open('settings');
  await press('Remove: Laptop');
  await sees('cannot be the only one');
  await press('Lost your passkeys?');
  await fill('Recovery code', recoveryCode, dialog);
  await press('Remove all');
  await dialog.waitFor({ state: 'detached' });
  expect(await service.owner('GET', '/passkeys')).toEqual({ keys: [], phone: { on: false, origin: ORIGIN } });
});
