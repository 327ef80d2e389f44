import { expect, test } from 'vitest';
import { passSeconds, startInProcess } from '../../../../test/support/in-process.ts';
import { registeredRoutes } from '../../../../test/support/routes.ts';
import { enrolPasskey } from '../../../../test/support/software-passkey.ts';
import { codeOf } from '../../../../test/support/tally.ts';
import { passkeyLimits } from '../contract/passkeys.ts';

const service = await startInProcess();
const { owner } = service;
const { key, start, signed } = await enrolPasskey(service);

test("the owner's key alone gets past no route that always loosens", async () => {
  const always = (await registeredRoutes()).owner.filter(
    ({ method, config }) => method !== 'GET' && (config?.route?.loosens ?? true) === true,
  );
  expect(always.map(({ url }) => url)).toEqual(expect.arrayContaining(['/api/links', '/api/passkeys/keys/:id']));
  for (const { method, path, url, config = {} } of always.filter(({ url }) => url !== '/api/approvals/:id/approve')) {
    // Nobody is asked to sign what cannot be described.
    const codes = ['signature_required', ...(config.describe ? ['not_found', 'invalid_request'] : [])];
    expect(codes, url).toContain(await codeOf(owner(method, path.slice('/api'.length), {})));
    passSeconds(passkeyLimits.waitSeconds);
  }
});

test('pausing is free, and resuming is done once it is signed', async () => {
  await owner('PUT', '/pause', { paused: true });
  const { link, sign, repeat } = await start('PUT', '/pause', { paused: false });
  expect(await link('GET', '/request')).toMatchObject({ state: 'open', subject: { sentence: 'sign.resume-all' } });
  expect(await owner('GET', '/pause')).toEqual({ paused: true });
  expect((await sign()).state).toBe('signed');
  expect(await repeat()).toEqual({ paused: false });
  expect(await codeOf(repeat())).toBe('bad_signature');
});

test('denying an approval on its signing page denies the request', async () => {
  await (await service.agent()).call('gate_challenge', { action: 'Water the fern' });
  const [{ id, digest }] = await owner('GET', '/approvals');
  expect(await owner('GET', `/approvals/${id}/phone-link`)).toEqual({});
  const { link, sign } = await start('POST', `/approvals/${id}/approve`, { digest });
  expect((await link('POST', '/denial')).state).toBe('denied');
  expect(await codeOf(sign())).toBe('conflict');
  expect((await owner('GET', `/approvals/${id}`)).state).toBe('denied');
});

test('phone approvals are turned off freely, and on only with a signature and a lasting address', async () => {
  expect((await owner('PUT', '/passkeys/phone', { on: false })).phone).toEqual({ on: false });
  await expect(signed('PUT', '/passkeys/phone', { on: true })).rejects.toThrow(/lasting HTTPS address/);
});

test('removing the last key says so, and only the newest recovery code removes it unsigned', async () => {
  const { link } = await start('DELETE', `/passkeys/keys/${key.id}`);
  expect((await link('GET', '/request')).subject.entries).toEqual({ name: 'Laptop', host: 'localhost', lastKey: true });
  const { recoveryCode } = await signed('POST', '/passkeys/recovery-code');
  expect(await codeOf(owner('POST', '/passkeys/recover', { code: key.recoveryCode }))).toBe('forbidden');
  expect((await owner('GET', '/passkeys')).keys).toHaveLength(1);
  expect((await owner('POST', '/passkeys/recover', { code: recoveryCode })).keys).toEqual([]);
});
