import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { createHermes } from '../../../../test/support/hermes.ts';
import { hermesBin, isLaterHermes } from '../../../../test/support/hermes-version.ts';
import { cliPath, root, runCli, startService, tempFolder } from '../../../../test/support/service.ts';

const CONFIG = `# Mine.\nmodel:\n    api_key: \${MY_KEY}   # from .env\nplugins:\n    enabled:\n    - 'weather'\n`;
const cli = (home, ...words) => runCli(['--json', 'hermes', ...words, '--home', home]);
const python = (args, home) =>
  execFileSync(join(hermesBin, 'python'), ['-B', ...args], {
    env: { ...process.env, HERMES_HOME: home },
    encoding: 'utf8',
  });

function homeWith(config) {
  const home = tempFolder();
  writeFileSync(join(home, 'config.yaml'), config);
  return { home, config: () => readFileSync(join(home, 'config.yaml'), 'utf8') };
}

test('installing adds one line to config.yaml, and uninstalling takes it out and keeps the data', async () => {
  const { home, config } = homeWith(CONFIG);
  await cli(home, 'install');
  const { json } = await cli(home, 'install');
  expect(config()).toBe(`${CONFIG}    - sharelet\n`);
  expect(existsSync(join(home, 'desktop-plugins/sharelet/plugin.js'))).toBe(true);
  await cli(home, 'uninstall');
  expect(config()).toBe(CONFIG);
  expect([json.plugin, json.dataDir].map(existsSync)).toEqual([false, true]);
});

test('a broken config.yaml is named by its line, and nothing is installed', async () => {
  const { home } = homeWith('model: a\nplugins: [\n');
  expect((await cli(home, 'install')).stderr).toMatch(/not valid YAML.* on line \d/);
  expect(readdirSync(home)).toEqual(['config.yaml']);
});

test('another plugin of the same name is moved, not deleted', async () => {
  const { home } = homeWith('');
  mkdirSync(join(home, 'plugins/sharelet'), { recursive: true });
  writeFileSync(join(home, 'plugins/sharelet/app.py'), '');
  expect(readdirSync((await cli(home, 'install')).json.replaced)).toEqual(['app.py']);
});

test('the default profile keeps the links that Sharelet has made alone', async () => {
  const env = { XDG_DATA_HOME: tempFolder(), HERMES_HOME: tempFolder() };
  const service = await startService({ dataDir: join(env.XDG_DATA_HOME, 'sharelet') });
  await runCli(['hermes', 'install'], { env });
  expect((await runCli(['--json', 'status'], { env })).json).toMatchObject({ pid: service.pid });
});

test('a wrong setting stops the start, and is named', async () => {
  const { home } = homeWith('plugins: {entries: {sharelet: {settings: {guest_port: many}}}}');
  await cli(home, 'install');
  const { stderr } = await runCli(['start', '--no-open'], { env: { HERMES_HOME: home } });
  expect(stderr).toContain('plugins.entries.sharelet.settings.guest_port: Give a number.');
});

test('installed from git, the plugin says how to get the program, and then finds it', async () => {
  const [repository, bin] = [tempFolder(), tempFolder()];
  cpSync(join(root, 'hermes'), join(repository, 'hermes'), { recursive: true });
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@localhost'];
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'Plugin']]) {
    execFileSync('git', args, { cwd: repository, stdio: 'ignore' });
  }
  symlinkSync(process.execPath, join(bin, 'node'));
  symlinkSync(execFileSync('which', ['git'], { encoding: 'utf8' }).trim(), join(bin, 'git'));
  const hermes = await createHermes({ env: { PATH: bin } });
  rmSync(join(hermes.home, 'plugin-data'), { recursive: true });
  // The later installer downloads a Python, so there the plugin's folder stays as it was copied.
  if (!isLaterHermes) {
    rmSync(join(hermes.home, 'plugins'), { recursive: true });
    const { code } = await hermes.run(['plugins', 'install', `file://${repository}#hermes`, '--enable']);
    expect(code).toBe(0);
  }

  const session = await hermes.open();
  expect(await session.call('sharelet_status')).toContain('npm install --global --install-links git+GIT_URL');
  symlinkSync(cliPath, join(bin, 'sharelet'));
  expect(JSON.parse(await session.call('sharelet_status')).running).toBe(true);
  expect(await session.call('sharelet_list_tools')).toContain('text/reading_time');
});

test("Hermes's scanner finds nothing that would hold up an install", async () => {
  const { home } = homeWith('');
  const { plugin } = (await cli(home, 'install')).json;
  const scan = `import sys, pathlib; from tools.skills_guard import scan_skill
for found in scan_skill(pathlib.Path(sys.argv[1])).findings:
    if found.severity in ("high", "critical"): print(found.file, found.line, found.pattern_id, found.match)`;
  expect(python(['-c', scan, plugin], home)).toBe('');
});

if (isLaterHermes) {
  test("Hermes's own validation passes", async () => {
    const hermes = await createHermes();
    const { code, stdout } = await hermes.run(['plugins', 'validate', join(hermes.home, 'plugins/sharelet')]);
    expect(code, stdout).toBe(0);
  });
}

test('under a later ctx it registers only what plugin.yaml declares, and starts nothing', () => {
  const home = tempFolder();
  const load = (settings) =>
    JSON.parse(python([join(import.meta.dirname, 'later_hermes.py'), join(root, 'hermes'), settings], home));
  const declared = parse(readFileSync(join(root, 'hermes/plugin.yaml'), 'utf8'));
  const registered = load('{}');
  expect(new Set(registered.register_tool)).toEqual(new Set(declared.provides_tools));
  expect(new Set(registered.register_hook)).toEqual(new Set(declared.provides_hooks));
  expect(new Set(registered.register_middleware)).toEqual(new Set(declared.provides_middleware));
  expect(registered.on_unload).toHaveLength(1);
  expect(existsSync(join(home, 'plugin-data'))).toBe(false);
  expect(load('{"enabled": false}')).toEqual({ register_cli_command: ['sharelet'] });
});
