import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cache, fail, run, say, succeeds } from './run.js';

/** MCP's conformance suite needs Node 22 or newer, and Sharelet itself does not. */
export function installNode22() {
  const folder = join(cache, 'node22');
  const node = join(folder, 'bin/node');
  if (succeeds(node, ['--version'])) return;
  rmSync(folder, { recursive: true, force: true });
  if (Number.parseInt(process.versions.node, 10) >= 22) {
    mkdirSync(dirname(node), { recursive: true });
    symlinkSync(process.execPath, node);
  } else if (succeeds('micromamba', ['--version'])) {
    say('Installing Node.js 22 from conda-forge…');
    run('micromamba', ['create', '--yes', '--quiet', '--prefix', folder, '--channel', 'conda-forge', 'nodejs=22']);
  } else {
    fail(`Some tests need Node.js 22 or newer. Run them with it, link it as ${node}, or install micromamba.`);
  }
}
