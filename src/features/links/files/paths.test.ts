import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../../../test/support/service.ts';
import { pathWithin } from './confine.ts';
import { pathHider } from './hide-paths.ts';
import { safeFileName } from './names.ts';

const home = realpathSync(tempFolder());
const shared = join(home, 'shared');
mkdirSync(join(shared, 'docs'), { recursive: true });
mkdirSync(join(home, 'shared-not'));
writeFileSync(join(shared, 'docs/a.txt'), '');
symlinkSync(join(shared, 'docs'), join(shared, 'inside'));
symlinkSync(join(home, 'shared-not'), join(shared, 'outside'));
symlinkSync(join(home, 'not-yet'), join(shared, 'dangling'));
symlinkSync(home, join(shared, 'café'.normalize('NFD')));

test.each([
  ['', ''],
  [' ./docs//a.txt ', 'docs/a.txt'],
  ['docs\\a.txt', 'docs/a.txt'],
  ['/docs/new/b..c.txt', 'docs/new/b..c.txt'],
  ['inside/a.txt', 'docs/a.txt'],
  ['~/a', '~/a'],
])('"%s" lies within the folder', (given, path) => {
  expect(pathWithin(shared, given)).toBe(join(shared, path));
});

test.each([
  '..',
  'new/../..',
  '..\\x',
  'outside',
  'outside/new.txt',
  'dangling',
  'café/x'.normalize('NFC'),
  '%2e%2e/x',
  '{..,a}/x',
  'a\0b',
])('%j does not', (given) => expect(pathWithin(shared, given)).toBeUndefined());

test.each([
  ['Año 2024 – 報告.pdf', 'Año 2024 _ 報告.pdf'],
  ['C:\\Users\\me\\a.txt', 'a.txt'],
  ['..', 'file'],
  ['.bashrc', 'bashrc'],
  ['--force', 'force'],
  ['NUL.txt', '_NUL.txt'],
  ['a;$(b)\n.txt', 'a_b_.txt'],
  [`${'字'.repeat(100)}.csv`, `${'字'.repeat(65)}.csv`],
])('the file %j is saved as %j', (given, saved) => {
  expect(safeFileName(given)).toBe(saved);
});

test.each([
  ['Saved /data/runs/r1/out/0/a.pdf.', 'Saved a.pdf.'],
  ['file:///srv/my%20docs/a.txt', 'a.txt'],
  ['"/srv/my docs"', '"."'],
  ['["a\\n/srv/my docs/b"]', '["a\\nb"]'],
  ['{"path":"C:\\\\Lent\\\\a.txt"}', '{"path":"a.txt"}'],
  [
    '/other/srv/my docs/a, /srv/my docs-old/b, QUJD/tmp/REVG',
    '/other/srv/my docs/a, /srv/my docs-old/b, QUJD/tmp/REVG',
  ],
])('a guest reads %s as %s', (text, shown) => {
  expect(pathHider('/data/runs/r1', ['/srv/my docs', 'C:\\Lent', '/tmp'])(text)).toBe(shown);
});
