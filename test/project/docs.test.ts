import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { hasFeatures } from '../support/features.ts';
import { mockServer, mockTool } from '../support/mock-server.ts';
import { cliPath, offlineEnv, realServer, root, runCli, startService, tempFolder } from '../support/service.ts';
import { standInTunnel } from '../support/tunnel.ts';

const pages = ['README.md', 'CHANGELOG.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)]
  .filter((name) => name.endsWith('.md'))
  .map((name) => ({ name, text: readFileSync(join(root, name), 'utf8') }));
/** The commands of the features that can be removed. */
const featureOf = { bell: 'bell', ghost: 'dry-runs', secret: 'secrets', tabs: 'tabs' };
const isHere = (line) => hasFeatures(...[featureOf[/sharelet (\S+)/.exec(line)[1]] ?? []].flat());
const commands = pages.flatMap(({ name, text }) =>
  [...text.matchAll(/```sh\n(.*?)```/gs)]
    .flatMap(([, block]) => block.split('\n'))
    .filter((line) => /^(\w+=\w+ )?sharelet /.test(line) && isHere(line))
    .map((line) => [name, line.replace(/\s+#.*/, '')]),
);
/** These name an outside host, hold a placeholder, need Hermes, or do not end. Their own tests run them on loopback. */
const cannotRun = /https:|\bID\b|KEY=KEY|passkeys|hermes:/;

const home = tempFolder();
const project = join(home, 'project');
const files = {
  'bin/sharelet': `#!/bin/sh\nexec "${process.execPath}" "${cliPath}" "$@"`,
  'bin/npx': `#!/bin/sh\nexec "${process.execPath}" "${root}/node_modules/$2/dist/index.js"`,
  'project/package.json': JSON.stringify({ scripts: { format: 'echo formatted > src/main.js' } }),
  'project/src/main.js': 'unformatted',
  'project/menus/monday.txt': 'soup',
  '.hermes/config.yaml': '',
  '.hermes/profiles/work/config.yaml': '',
  '.cursor/mcp.json': JSON.stringify({
    mcpServers: { github: { command: 'node', args: mockServer().command.slice(1) } },
  }),
};
for (const [name, text] of Object.entries(files)) {
  mkdirSync(dirname(join(home, name)), { recursive: true });
  writeFileSync(join(home, name), text, { mode: 0o755 });
}
// A confined server is started from where npx would find its package.
symlinkSync(join(root, 'node_modules'), join(home, 'node_modules'));

const env = {
  ...(await standInTunnel()).env,
  ...{ HOME: home, XDG_CONFIG_HOME: '', HERMES_HOME: '', PATH: `${home}/bin:${process.env.PATH}` },
  ...{ SHARELET_DATA_DIR: join(home, 'data'), npm_config_update_notifier: 'false' },
};
const service = await startService({ dataDir: env.SHARELET_DATA_DIR, env });
const text = { type: 'string' };
const items = { type: 'array', items: { type: 'object', properties: { currency: text } } };
const taking = (name, properties) =>
  mockServer([mockTool(name, { inputSchema: { type: 'object', properties } })]).command;
await service.connect('files', ...realServer('filesystem'), project);
await service.connect('convert', ...taking('to_csv', { input_path: text, output_path: text }));
await service.connect('shop', ...taking('order', { items, size: text }));

test.each(commands.filter(([, line]) => !cannotRun.test(line)))('%s runs: %s', async (_page, line) => {
  if (line.includes('connect --name memory')) await service.cli('servers', 'remove', 'memory');
  // There is no terminal here at which to confirm.
  const confirmed = line.replace('ghost apply', '$& --yes');
  const running = promisify(execFile)('bash', ['-c', confirmed], { cwd: project, env: offlineEnv(env) });
  running.child.stdin.on('error', () => {}).end('sk-typed-at-the-prompt-7Hq2');
  expect(await running.catch((error) => error)).not.toHaveProperty('code');
});

test.each(commands.filter(([, line]) => cannotRun.test(line)))('%s names real flags: %s', async (_page, line) => {
  const words = /sharelet((?: [a-z]+(?= |$)){1,2})/.exec(line)[1].trim().split(' ');
  const { stdout } = await runCli([...words, '--help']);
  expect(stdout).toContain(`Usage: sharelet ${words.join(' ')}`);
  for (const flag of line.match(/--[\w-]+/g) ?? []) expect(stdout).toContain(flag);
});

test.each(pages)('the links of $name lead somewhere', ({ name, text }) => {
  const anchorsOf = (page) =>
    [...page.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = [...text.matchAll(/\]\((?!http)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, path, anchor]) => {
    const file = join(root, path ? join(dirname(name), path) : name);
    return !existsSync(file) || (anchor && !anchorsOf(readFileSync(file, 'utf8')).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
