import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { hiddenPaths, isHidden } from './hidden.ts';

test("hides newer Firefox profiles and deploy tools' logins, but not the rest of .config", () => {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'sharelet-')));
  vi.stubEnv('HOME', home);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  });
  const folders = ['mozilla', 'netlify', 'nvim'].map((name) => join(home, '.config', name));
  for (const folder of folders) mkdirSync(folder, { recursive: true });
  const hidden = hiddenPaths(join(home, 'data'), []);
  expect(folders.map((folder) => isHidden(folder, hidden))).toEqual([true, true, false]);
});

test('a place of credentials that links to a device or to the whole system hides nothing', () => {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'sharelet-')));
  vi.stubEnv('HOME', home);
  vi.stubEnv('HERMES_HOME', '');
  vi.stubEnv('XDG_DATA_HOME', '');
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  });
  mkdirSync(join(home, 'keys'));
  const links = { '.bash_history': '/dev/null', '.aws': '/', '.kube': '.', '.netrc': '.netrc', '.ssh': 'keys' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(home, name));
  expect(hiddenPaths(join(home, 'data'), []).paths).toEqual([join(home, 'keys')]);
});
