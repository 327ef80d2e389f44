import { lstatSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readConfigText } from '../hermes/config.ts';
import { SealedFile } from '../vault/sealed-file.ts';
import { exists } from './exists.ts';
import { readOrCreatePrivateFile } from './private-file.ts';

const folder = mkdtempSync(join(tmpdir(), 'sharelet-'));
afterAll(() => rmSync(folder, { recursive: true }));

test('a file that cannot be looked at is not taken for a missing one', () => {
  // A link to itself fails for every user, where root would pass a closed folder.
  const file = join(folder, 'vault.sealed');
  symlinkSync(file, file);
  expect(() => new SealedFile(folder)).toThrow('ELOOP');
  expect(() => readConfigText(file)).toThrow('ELOOP');
  expect(() => readOrCreatePrivateFile(file, () => 'new key')).toThrow('ELOOP');
  expect(lstatSync(file).isSymbolicLink()).toBe(true);
  expect([folder, join(folder, 'missing'), join(process.execPath, 'below')].map(exists)).toEqual([true, false, false]);
});
