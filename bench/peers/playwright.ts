import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { cache, npm, say } from '../../scripts/setup/run.js';
import { whenChanged } from '../../scripts/setup/stamp.js';
import { chromiumPath, offlineArgs } from '../../test/support/browser.ts';
import { atFileEnd, tempFolder } from '../../test/support/service.ts';

/** Playwright MCP over stdio, with its default settings and the same Chromium as ours. */
export async function startPlaywrightMcp(): Promise<Client> {
  const folder = join(cache, 'playwright-mcp');
  whenChanged(join(folder, '.manifest'), ['bench/peers/playwright/package.json'], () => {
    say('Installing Playwright MCP…');
    cpSync(join(import.meta.dirname, 'playwright'), folder, { recursive: true });
    npm('install --ignore-scripts --no-audit --no-fund', { cwd: folder });
  });
  const cwd = tempFolder();
  const launchOptions = { executablePath: chromiumPath(), args: offlineArgs(), headless: true, chromiumSandbox: false };
  writeFileSync(
    join(cwd, 'config.json'),
    JSON.stringify({ browser: { browserName: 'chromium', isolated: true, launchOptions } }),
  );
  const client = new Client({ name: 'bench', version: '1' });
  const args = [join(folder, 'node_modules/@playwright/mcp/cli.js'), '--config', 'config.json'];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd }));
  atFileEnd(() => client.close());
  return client;
}
