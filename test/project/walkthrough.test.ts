import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, test } from 'vitest';
import { launchChromium } from '../support/browser.ts';
import { atFileEnd, offlineEnv, root } from '../support/service.ts';
import { copyOfSource } from './copy.ts';

test('the feature that the architecture page adds works in the CLI, the console and MCP', {
  timeout: 300_000,
}, async () => {
  const copy = copyOfSource();
  const text = readFileSync(join(root, 'docs/architecture.md'), 'utf8');
  for (const [, name, code] of text.matchAll(/^```\w+ (\S+)\n(.*?)^```/gms)) {
    const file = join(copy.features, 'notes', name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, code);
  }
  copy.editList((list) => list.replace('\n];', "\n  'notes',\n];"));
  const { sharelet, words } = await copy.checkAndBuild();

  const browser = await launchChromium();
  atFileEnd(() => browser.close());
  const page = await browser.newPage();
  await page.goto((await sharelet('open')).url);
  await page.getByRole('link', { name: 'Notes' }).click();
  expect(await sharelet('note', 'Water the ferns')).toEqual(['Water the ferns']);
  await page.getByText('Water the ferns').waitFor();
  await expect(sharelet('note', '')).rejects.toThrow('text: Too small');

  const agent = new Client({ name: 'reader', version: '1' });
  await agent.connect(
    new StdioClientTransport({ command: process.execPath, args: [...words, 'mcp'], env: offlineEnv() }),
  );
  atFileEnd(() => agent.close());
  const read = () => agent.callTool({ name: 'notes_read', arguments: {} });
  expect((await read()).structuredContent).toEqual({ notes: ['Water the ferns'] });
  await sharelet('pause', '--all');
  expect(await read()).toMatchObject({ isError: true });
});
