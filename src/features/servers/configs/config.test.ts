// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config files' own syntax
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { tempFolder } from '../../../../test/support/service.ts';
import { findConfigFiles, readConfig, resolveEntry } from './index.ts';

const home = tempFolder();
const project = join(home, 'shop');
const unset = ['XDG_CONFIG_HOME', 'CODEX_HOME', 'COPILOT_HOME', 'HERMES_HOME', 'OPENCODE_CONFIG'];
for (const name of unset) vi.stubEnv(name, undefined);
vi.stubEnv('HOME', home).stubEnv('SHOP', 'corner').stubEnv('SHOP_TOKEN', 'tok-1');

function write(path, content) {
  const file = join(home, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content.constructor === Object ? JSON.stringify(content) : content);
  return file;
}

function resolved(file) {
  const config = readConfig(file);
  return resolveEntry(config, config.entries[0], new Map());
}

const local = (...args) => ({ shop: { command: 'shop', args } });
const url = 'https://shop.invalid/mcp';
const remote = { url, headers: { Authorization: 'Bearer tok-1' } };
write('.hermes/.env', 'SHOP=from-dotenv');
write('token.txt', 'tok-1\n');
write('shop/.env', 'REGION=north');

test.each([
  [
    'Claude Desktop',
    'Claude/claude_desktop_config.json',
    { mcpServers: local('${SHOP}') },
    { args: ['${SHOP}'], cwd: home },
  ],
  [
    'Claude Code',
    'shop/.mcp.json',
    { mcpServers: local('${SHOP}', '${NONE:-x}', '$SHOP') },
    { args: ['corner', 'x', '$SHOP'], cwd: project },
  ],
  ['Claude Code', '.claude.json', { projects: { [project]: { mcpServers: local() } } }, { cwd: project }],
  [
    'Cursor',
    'shop/.cursor/mcp.json',
    { mcpServers: local('${env:SHOP}', '${userHome}', '${workspaceFolder}${/}a') },
    { args: ['corner', home, `${project}/a`] },
  ],
  [
    'VS Code',
    'shop/.vscode/mcp.json',
    { servers: { shop: { command: 'shop', cwd: 'bin', envFile: '${workspaceFolder}/.env', env: { PORT: 80 } } } },
    { cwd: `${project}/bin`, env: { REGION: 'north', PORT: '80' } },
  ],
  [
    'Copilot',
    '.copilot/mcp-config.json',
    { mcpServers: { shop: { type: 'local', command: '${SHOP}', tools: ['*'] } } },
    { command: 'corner' },
  ],
  [
    'Codex',
    '.codex/config.toml',
    '[mcp_servers.shop]\ncommand = "shop"\nargs = ["${SHOP}"]\nenv_vars = ["NONE", { name = "SHOP" }]',
    { args: ['${SHOP}'], env: { SHOP: 'corner' } },
  ],
  [
    'Codex',
    'shop/.codex/config.toml',
    `[mcp_servers.shop]\nurl = "${url}"\nbearer_token_env_var = "SHOP_TOKEN"\nenv_http_headers = { A = "SHOP" }\nhttp_headers = { B = "b" }`,
    { headers: { ...remote.headers, A: 'corner', B: 'b' } },
  ],
  [
    'Gemini CLI',
    '.gemini/settings.json',
    { mcpServers: { shop: { httpUrl: url, headers: { Authorization: 'Bearer $SHOP_TOKEN' } } } },
    remote,
  ],
  [
    'Windsurf',
    '.codeium/windsurf/mcp_config.json',
    { mcpServers: { shop: { serverUrl: url, headers: { Authorization: 'Bearer ${file:~/token.txt}' } } } },
    remote,
  ],
  [
    'OpenCode',
    'shop/opencode.json',
    { mcp: { shop: { type: 'local', command: ['shop', '{env:SHOP}'], environment: { A: '{file:../token.txt}' } } } },
    { command: 'shop', args: ['corner'], env: { A: 'tok-1' } },
  ],
  [
    'OpenCode',
    '.config/opencode/opencode.jsonc',
    { mcp: { servers: { shop: { type: 'remote', url, oauth: false } } } },
    { url },
  ],
  [
    'Hermes',
    '.hermes/config.yaml',
    'mcp_servers:\n  shop:\n    command: shop\n    env:\n    args: ["${SHOP}", 3.10, 007]',
    { args: ['from-dotenv', '3.10', '007'] },
  ],
])('%s: %s', (program, path, content, launch) => {
  const file = write(path, content);
  expect(readConfig(file).program).toBe(program);
  expect(resolved(file)).toMatchObject({ launch, missing: [] });
  if (program !== 'Claude Desktop') expect(findConfigFiles(project)).toContain(file);
});

test('a byte-order mark, comments and trailing commas change nothing', () => {
  const file = write(
    'a.json',
    `\uFEFF{ "servers": {\r\n// "old": {"command": "old"},\r\n"shop": {"url": "${url}",}, /* */ },}`,
  );
  expect(readConfig(file).entries.map(({ name }) => name)).toEqual(['shop']);
  expect(resolved(file).launch.url).toBe(url);
});

test.each([
  ['b.json', '{\n"mcpServers": hunter2}', /not valid JSON: .* on line 2/],
  ['b.toml', '[mcp_servers.a]\ntoken = hunter2', /not valid TOML: .* on line 2/],
  ['b.yaml', 'mcp_servers:\n  a: hunter2: b', /not valid YAML: .* on line 2/],
  ['c.json', Buffer.from('\uFEFF{}', 'utf16le'), /Save it as UTF-8/],
])('a fault in %s is named without quoting the file', (path, content, message) => {
  expect(() => readConfig(write(path, content))).toThrow(message);
  expect(() => readConfig(write(path, content))).not.toThrow('hunter2');
});

test("a value is not searched for references, and a bridge's own are left to it", () => {
  vi.stubEnv('NESTED', '${SHOP}');
  const shop = { command: 'shop', args: ['${NESTED}', 'Authorization:${AUTH}'], env: { AUTH: 'x' } };
  expect(resolved(write('d.json', { mcpServers: { shop } })).launch.args).toEqual(['${SHOP}', 'Authorization:${AUTH}']);
});

test("a file's choice of tools is kept", () => {
  const { offers } = resolved(
    write('e.yaml', 'mcp_servers:\n  a:\n    command: a\n    tools: {include: [get_*], exclude: get_key}'),
  );
  expect(['get_time', 'get_key', 'drop'].filter(offers)).toEqual(['get_time']);
});

test('projects that use one name are told apart', () => {
  const file = write('f.json', { mcpServers: local(), projects: { '/work/a': { mcpServers: local() } } });
  expect(readConfig(file).entries.map(({ name }) => name)).toEqual(['shop', 'shop@a']);
});
