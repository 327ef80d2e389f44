import { describe, expect, test } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { concealCredentials } from '../../../platform/passkeys/conceal.ts';
import servers from '../../servers/feature.ts';
import { imageRoutes } from '../contract/routes.ts';
import images from '../feature.ts';

const key = 'sk-test-4f9c2a7d81e6b305';
const address = 'https://images.invalid/v1';

test('unused, it loads nothing, and a saved key is in force after a restart', async () => {
  const first = await startInProcess({ features: [servers, images] });
  expect(first.assembly.features.loaded()).toEqual([]);
  await first.owner('PATCH', '/images', { key, address });
  const second = await first.restart();
  expect(second.assembly.features.loaded()).toHaveLength(2);
  expect(await second.owner('GET', '/images')).toEqual({ hasKey: true, address, model: 'gpt-image-2' });
});

describe('with a key', async () => {
  const { owner } = await startInProcess();
  const change = (settings) => owner('PATCH', '/images', settings);
  await change({ key, address });

  test.each([
    [{ key: 'sk-first half' }, '/key'],
    [{ address: `${address}/elsewhere` }, '/key'],
    [{ key, address: 'http://images.invalid/v1' }, '/address'],
    [{ key, address: 'https://me:word@images.invalid/v1' }, '/address'],
    [{ key, address: 'images' }, '/address'],
  ])('%j is refused and changes nothing', async (settings, pointer) => {
    await expect(change(settings)).rejects.toMatchObject({ details: { fields: [{ pointer }] } });
    expect(await owner('GET', '/images')).toMatchObject({ hasKey: true, address });
  });
});

test('the signer sees the address, and no key', () => {
  const shown = concealCredentials({ key, address }, imageRoutes.change.secrets);
  expect(shown).toEqual({ key: '••••••', address });
});
