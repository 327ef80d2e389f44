import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { build } from 'vite';
import { expect, test } from 'vitest';
import { root, startService, tempFolder } from '../../../../test/support/service.ts';

const node22 = join(root, '.cache/node22/bin/node');
const suite = join(root, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');

test("the client scenarios of MCP's conformance suite pass", async () => {
  const { origins, ownerKey } = await startService();
  const [ssr, outDir] = [join(import.meta.dirname, 'conformance-client.js'), tempFolder()];
  const rolldownOptions = { output: { entryFileNames: 'client.mjs' } };
  await build({ configFile: false, logLevel: 'error', build: { ssr, outDir, rolldownOptions } });
  const client = `${process.execPath} ${join(outDir, 'client.mjs')}`;
  const env = { ...process.env, NO_COLOR: '1', OWNER_API: `${origins.console}/api`, OWNER_KEY: ownerKey };
  const args = [suite, 'client', '--command', client, '--suite', 'all', '--timeout', '80000'];
  const output = await new Promise((resolve) => {
    execFile(node22, args, { env, cwd: tempFolder(), maxBuffer: 1e8 }, (_error, stdout) => resolve(stdout));
  });
  const scenarios = (mark) => [...output.matchAll(new RegExp(`^${mark} (\\S+):`, 'gm'))].map(([, name]) => name);
  expect(scenarios('✗'), output).toEqual([]);
  expect(scenarios('✓')).toHaveLength(26);
});
