import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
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
