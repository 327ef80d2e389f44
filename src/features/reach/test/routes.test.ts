import { expect, test, vi } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { defineFeature } from '../../../platform/definition.ts';
import { concealCredentials } from '../../../platform/passkeys/conceal.ts';
import { reachRoutes } from '../contract/routes.ts';
import reach from '../feature.ts';

vi.stubEnv('SHARELET_TAILSCALE', 'no-such-tailscale');

const origin = 'https://tools.example.com';
const alone = (settings) => startInProcess({ features: [reach], ...settings });
const isLoaded = ({ assembly }) => assembly.features.loaded().length > 0;
const statusUnder = async ({ request, origins }, host) =>
  (await request(`${origins.guest}/healthz`, { headers: { host } })).status;

test('unused, it loads nothing, and then answers that no address is needed', async () => {
  const service = await alone();
  expect(isLoaded(service)).toBe(false);
  expect(await service.owner('GET', '/reach')).toMatchObject({ via: 'tunnel', state: 'idle' });
  expect(await service.owner('POST', '/reach/retry')).toMatchObject({ state: 'idle' });
  expect(await service.owner('GET', '/reach/settings')).toEqual({
    choice: { via: 'tunnel' },
    hasRelayKey: false,
    tailscaleInstalled: false,
    guestOrigin: service.origins.guest,
  });
  expect(isLoaded(await service.restart())).toBe(false);
});

test('any feature that needs the address loads it, and the owner hears when it cannot be opened', async () => {
  const createFeature = ({ address }) => ({ start: () => address.setNeeded(true) });
  const needy = defineFeature({
    name: 'needy',
    isInUse: () => true,
    uses: ['address'],
    load: async () => ({ createFeature }),
  });
  const service = await alone({ features: [reach, needy] });
  const notice = await new Promise((resolve) => service.assembly.core.notices.once('notice', resolve));
  expect(notice.kind).toBe('unreachable');
  expect((await service.owner('GET', '/reach')).problem.code).toBe('connector_missing');
});

test('a saved choice is in force from the start, and a stale or unsafe one is refused', async () => {
  const first = await alone();
  const choose = (body) => first.owner('PUT', '/reach/settings', body);
  await expect(choose({ via: 'origin', origin: 'ftp://localhost' })).rejects.toMatchObject({
    details: { fields: [{ pointer: '/origin', keyword: 'https' }] },
  });
  expect((await choose({ via: 'tailscale', seen: { choice: { via: 'tunnel' } } })).choice).toEqual({
    via: 'tailscale',
  });
  await expect(choose({ via: 'tunnel', seen: { choice: { via: 'tunnel' } } })).rejects.toMatchObject({
    code: 'conflict',
  });

  const second = await first.restart();
  expect(isLoaded(second)).toBe(true);
  expect((await second.owner('GET', '/reach')).via).toBe('tailscale');
});

test('--public-origin admits that name alone, from the first request on', async () => {
  const service = await alone({ options: { publicOrigin: origin } });
  expect(isLoaded(service)).toBe(true);
  expect([await statusUnder(service, 'tools.example.com'), await statusUnder(service, 'other.example.com')]).toEqual([
    200, 421,
  ]);
  expect((await service.request(`${service.origins.local}/healthz`)).status).toBe(404);
});

test("the signer sees neither a relay's key nor a password in an address", () => {
  const shown = (body) => JSON.stringify(concealCredentials(body, reachRoutes.choose.secrets));
  const address = 'https://ada:hunter2@relay.example.com';
  for (const body of [{ url: address, key: 'hunter2' }, { origin: address }]) {
    expect(shown(body)).toContain('relay.example.com');
    expect(shown(body)).not.toContain('hunter2');
  }
});
