import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { apiClient, ownerClient } from '../../src/platform/contract/api-client.ts';
import { SIGNED_HEADER, tokenOf } from '../../src/platform/passkeys/contract/passkeys.ts';
import { atFileEnd, cliPath, offlineEnv } from './service.ts';

/** Gives a page Chromium's virtual authenticator, whose user is present and verified. */
export async function addAuthenticator(page, settings = {}) {
  const cdp = await page.context().newCDPSession(page);
  await cdp.send('WebAuthn.enable');
  const { authenticatorId } = await cdp.send('WebAuthn.addVirtualAuthenticator', {
    options: {
      protocol: 'ctap2',
      transport: 'internal',
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
      ...settings,
    },
  });
  return (command, values = {}) => cdp.send(`WebAuthn.${command}`, { authenticatorId, ...values });
}

/** A browser with an authenticator of its own. */
export async function newDevice(browser, options = {}) {
  const page = await (await browser.newContext(options)).newPage();
  const authenticator = await addAuthenticator(page);
  return {
    page,
    authenticator,
    /** What the authenticator answers to these options, on a page at this address. */
    async answer(address, optionsJson) {
      if (page.url() !== address) await page.goto(address);
      return page.evaluate(async (json) => {
        const credential = json.user
          ? navigator.credentials.create({ publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(json) })
          : navigator.credentials.get({ publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(json) });
        return (await credential).toJSON();
      }, optionsJson);
    },
    async visit(url) {
      await page.goto('about:blank');
      await page.goto(url);
    },
    press: (name) => page.getByRole('button', { name, exact: true }).click(),
    sees: (words) => page.getByText(words).first().waitFor(),
  };
}

export function signLink(origin, signUrl) {
  return apiClient(`${origin}/sign/api`, tokenOf(signUrl));
}

/** The owner, whose device signs whatever the service asks for. */
export function signingOwner({ origins, ownerKey }, device) {
  async function sign(signUrl, signer = device) {
    const link = signLink(origins.console, signUrl);
    const options = await link('POST', '/challenge');
    return link('POST', '/signature', await signer.answer(`${new URL(signUrl).origin}/sign`, options));
  }
  const api = ownerClient(`${origins.console}/api`, ownerKey, sign);
  return {
    api,
    sign,
    async enrol(name, newcomer = device, place = 'console') {
      const { url } = await api('POST', '/passkeys/invitations', { name, place });
      return api('PUT', `/passkeys/keys/${(await sign(url, newcomer)).subject.keyId}`);
    },
  };
}

/** Starts the CLI without waiting for it, since it waits for a signature. */
export function startCli({ dataDir }, words, input = '') {
  const child = spawn(process.execPath, [cliPath, '--json', '--data-dir', dataDir, ...words], { env: offlineEnv() });
  atFileEnd(() => child.kill());
  child.stdin.end(input);
  const lines = createInterface({ input: child.stderr })[Symbol.asyncIterator]();
  return {
    async nextAddress() {
      for (let line = await lines.next(); !line.done; line = await lines.next()) {
        if (line.value.startsWith('http')) return line.value;
      }
      throw new Error('The command ended without printing an address.');
    },
    ended: Promise.all([text(child.stdout), once(child, 'close')]).then(([out, [code]]) => ({
      code,
      json: JSON.parse(out),
    })),
  };
}

/** Listens on a free port of loopback until the file ends. */
export async function portOf(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atFileEnd(() => server.close());
  return server.address().port;
}

/** Gives the function that opens the signing page of an owner's request. `words` is what it shows, on one line. */
export function signingPages(service, device) {
  return async (...request) => {
    const { url } = (await service.owner(...request).catch((error) => error)).details.data;
    await device.visit(url);
    const words = (await device.page.locator('.card').innerText()).replace(/\s+/g, ' ');
    const again = apiClient(`${service.origins.console}/api`, service.ownerKey, { [SIGNED_HEADER]: tokenOf(url) });
    async function sign() {
      await device.press('Sign with passkey');
      await device.sees('Signed.');
    }
    return { words, sign, send: () => again(...request) };
  };
}
