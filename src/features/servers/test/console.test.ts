// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config files' own syntax
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchChromium, phone } from '../../../../test/support/browser.ts';
import { enterConsole } from '../../../../test/support/console.ts';
import { httpServer } from '../../../../test/support/http-servers.ts';
import { mockServer } from '../../../../test/support/mock-server.ts';
import { atFileEnd, startService, tempFolder } from '../../../../test/support/service.ts';

const home = tempFolder();
const shop = mockServer();
const cursorFile = join(home, '.cursor/mcp.json');
function writeCursor(...more) {
  const [command, ...args] = [...shop.command, ...more];
  const mcpServers = { pdf: { command, args, env: { KEY: '${env:SHOP_KEY}' } }, old: { command, disabled: true } };
  writeFileSync(cursorFile, JSON.stringify({ mcpServers }));
}
mkdirSync(join(home, '.cursor'));
writeCursor();

const service = await startService({ env: { HOME: home } });
const browser = await launchChromium();
atFileEnd(() => browser.close());
const { page, dialog, open, press, sees, checkScreen } = await enterConsole(browser, service);
const rowOf = (name) => page.getByRole('listitem').filter({ has: page.getByRole('button', { name: `Log: ${name}` }) });
const type = (name, text) => dialog.getByRole('textbox', { name, exact: true }).fill(text);

test('a command is connected with its variables, and its log can be read', async () => {
  const mock = mockServer(['echo'], { banner: '<b>shop 1.2</b>' });
  await open('servers');
  await sees('No server of your own yet');
  await checkScreen();
  await press('Connect a server');
  await type('Command', mock.command.map((word) => `"${word}"`).join(' '));
  await type('Name', 'typed');
  await dialog.getByText('More settings').click();
  await type('Environment variables', 'oops');
  await press('Connect', dialog);
  await sees('line 1 needs a name and a value');
  await checkScreen();
  await type('Environment variables', '# keys\nexport REGION="north east"\n');
  await press('Connect', dialog);
  await sees('Ready', rowOf('typed'));
  expect(mock.environment().REGION).toBe('north east');
  await press('Log: typed');
  await sees('<b>shop 1.2</b>', dialog);
  await checkScreen();
  await page.keyboard.press('Escape');
});

test('a found server asks for its missing value, and for approval once its file changes', async () => {
  await sees('Turned off in the file');
  await press('Connect: pdf');
  await rowOf('pdf-2').getByLabel('SHOP_KEY').fill('open-sesame');
  await checkScreen();
  await press('Save and start');
  await sees('Ready', rowOf('pdf-2'));
  expect(shop.environment().KEY).toBe('open-sesame');

  writeCursor('--write');
  await press('Reconnect: pdf-2');
  await press('Review changes');
  await sees('--write', dialog.locator('ins'));
  await checkScreen();
  expect(shop.pids()).toHaveLength(1);
  await press('Approve and start');
  await sees('Ready', rowOf('pdf-2'));
});

test('at phone width, a URL is connected, signed in to and removed', async () => {
  const { url } = await httpServer('modern', { oauth: true });
  await page.setViewportSize(phone.viewport);
  await press('Connect a server');
  await dialog.getByRole('radio', { name: 'URL' }).check();
  await type('URL', url);
  await type('Name', 'remote');
  await press('Connect', dialog);
  await sees('Needs sign-in');
  await checkScreen();
  await press('Sign in');
  await sees('3 tools', rowOf('remote'));
  await press('Remove: remote');
  await press('Remove', dialog);
  await rowOf('remote').waitFor({ state: 'detached' });
});

test('a config file is opened by its path', async () => {
  await press('Connect a server');
  await dialog.getByRole('radio', { name: 'Config file' }).check();
  await type('Config file', '~/none.json');
  await press('Show its servers');
  await sees('does not exist', dialog);
  await type('Config file', ' "~/.cursor/mcp.json" ');
  await press('Show its servers');
  await sees('Added', dialog);
  await checkScreen();
});
