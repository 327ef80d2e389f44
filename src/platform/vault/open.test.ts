import { mkdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startInProcess } from '../../../test/support/in-process.ts';
import { tempFolder } from '../../../test/support/service.ts';
import { pathsIn } from '../system/paths.ts';
import { openVault } from './open.ts';

const value = 'a-long-secret-value';
const secret = { name: 'TOKEN', value, hosts: [], askEachUse: false, maskOnly: false };

function vaultIn(dataDir = tempFolder()) {
  const paths = pathsIn(dataDir);
  mkdirSync(paths.stateDir, { recursive: true });
  return openVault({ paths, maskLog() {} });
}

test('a feature opens only its own slots, and none holds the secrets', () => {
  const vault = vaultIn().vaultFor('images');
  vault.slot('images/key').set(value);
  expect(vault.slot('images/key').get()).toBe(value);
  for (const id of ['tools/shop/oauth', 'secrets', 'images', 'images-too/key']) {
    expect(() => vault.slot(id)).toThrow('is not under images/');
  }
});

test('with no secret it needs no masker, and with one it passes no text until the masker is loaded', async () => {
  const { masking, secretStore, loadMasker } = vaultIn();
  expect(masking.mask(value)).toBe(value);
  secretStore.secrets.replace('TOKEN', secret);
  expect(() => masking.mask(value)).toThrow('not loaded');
  await loadMasker();
  expect(masking.mask(value)).toBe('«secret:TOKEN»');
});

test('a service with no features still masks a stored secret in its log', async () => {
  const dataDir = tempFolder();
  vaultIn(dataDir).secretStore.secrets.replace('TOKEN', secret);
  const { assembly, paths } = await startInProcess({ dataDir, features: [] });
  assembly.core.log.warn(`it is ${value}`);
  expect(readFileSync(paths.log, 'utf8')).toContain('it is «secret:TOKEN»');
});

test('a new value is masked at once, and an old one no longer once the masker is prepared', async () => {
  const { masking, secretStore, loadMasker } = vaultIn();
  const { secrets } = secretStore;
  await loadMasker();
  const values = ['k9Xw2LmQ7vRt4ZpA', 'Hs5Nc8Ju3YbE6dGf', 'T4qV7zB2nM9xC5wL'];
  const shown = () => values.map((each) => masking.mask(each) === each);
  secrets.replace('TOKEN', { ...secret, value: values[0] });
  expect(shown()).toEqual([false, true, true]);
  secrets.replace('TOKEN', { ...secret, value: values[1] });
  const prepared = secrets.prepare();
  secrets.replace('OTHER', { ...secret, name: 'OTHER', value: values[2] });
  expect(shown().slice(1)).toEqual([false, false]);
  await prepared;
  expect(shown()).toEqual([true, false, false]);

  const part = values[2].slice(0, 13);
  expect(masking.mask(part)).not.toBe(part);
  secrets.replace('OTHER', { ...secret, name: 'OTHER', value: values[2], maskOnly: true });
  secrets.replace('TOKEN', undefined);
  await secrets.prepare();
  expect([...shown(), masking.mask(part)]).toEqual([true, true, false, part]);
});
