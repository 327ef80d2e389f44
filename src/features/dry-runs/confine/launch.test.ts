import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { placesIn } from '../places.ts';
import { clonePolicy } from './launch.ts';
import { Visibility } from './visibility.ts';

test('on macOS a dry run has /tmp and its own servers, and of the home folder only its toolchains', () => {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'sharelet-')));
  vi.stubEnv('HOME', home);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  });
  const [root, data, apps] = ['project', 'data', 'Library/Application Support'].map((name) => join(home, name));
  for (const folder of [root, data, apps]) mkdirSync(folder, { recursive: true });
  const places = placesIn(join(data, 'dry-run'));
  mkdirSync(join(home, '.nvm'));
  const visibility = new Visibility({ root, dataDir: data, hide: [], allowed: { hosts: [], keys: [] } });
  const { mounts, ownLoopback } = clonePolicy({ root, places, visibility });
  const pathsOf = (wanted) => mounts.filter(({ kind }) => kind === wanted).map(({ path }) => path);
  expect(pathsOf('hidden')).toEqual(expect.arrayContaining([home, data, apps]));
  expect(pathsOf('read').filter((path) => path.startsWith(home))).toEqual([join(home, '.nvm'), root]);
  expect([pathsOf('write'), ownLoopback]).toEqual([[places.copy, places.temp, '/private/tmp'], true]);
});
