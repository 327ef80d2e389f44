import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { connectAgent } from '../../../../../test/support/agent.ts';
import { root } from '../../../../../test/support/service.ts';
import { openStage } from '../../../../../test/support/stage.ts';
import { fileGuestOf } from '../../../links/test/inputs/file-guest.ts';

export const obedientSource = readFileSync(join(import.meta.dirname, 'obedient-server.mjs'), 'utf8');

/** An unprivileged owner's home and service. The working folder is `~/work`, and both hold a `private.txt`. */
export async function openHome(options = {}) {
  const before = `mkdir work; echo home-private >private.txt; echo work-private >work/private.txt; ${options.before ?? ''}`;
  const stage = await openStage({ ...options, before });
  const { home, exec, cliPath } = stage;
  const work = join(home, 'work');
  let servers = 0;

  async function cli(...words) {
    const result = await exec([process.execPath, cliPath, '--json', ...words], { cwd: work });
    return { ...result, json: result.stdout ? JSON.parse(result.stdout) : undefined };
  }
  async function write(path, text) {
    const { code, stderr } = await exec(['sh', '-c', 'mkdir -p "$1" && cat >"$0"', path, dirname(path)], {
      input: text,
    });
    if (code !== 0) throw new Error(stderr);
  }
  /** `words` are what follows `connect --name NAME`. */
  async function connect(...words) {
    const name = `server${++servers}`;
    const { json, stderr } = await cli('connect', '--name', name, ...words);
    if (json?.[0]?.state !== 'ready') throw new Error(`${words.join(' ')} did not connect: ${stderr}`);
    return {
      name,
      view: () => stage.service.owner('GET', `/servers/${name}?wait=20`),
      allow: (...flags) => cli('servers', 'allow', name, ...flags),
      restrict: (...flags) => cli('servers', 'restrict', name, ...flags),
      share: (tool, ...flags) => share(`${name}/${tool}`, ...flags),
    };
  }
  async function share(toolId, ...flags) {
    const made = await cli('share', toolId, '--yes', '--local', '--rate', '0', '--runs', '200', ...flags);
    if (!made.json?.id) throw new Error(made.stdout + made.stderr);
    const view = () => stage.service.owner('GET', `/links/${made.json.id}`);
    // The address is read anew, since it changes with a restart.
    const guest = async (key = 'url') => fileGuestOf((await view())[key]);
    const run = async (input, key) => (await guest(key)).run(input);
    const text = async (input, key) => {
      const { result, error } = await run(input, key);
      return result?.content[0].text ?? `refused: ${error.code}`;
    };
    return {
      ...{ id: made.json.id, made, view, guest, run, text },
      /** For the obedient server: the value of an expression, or `refused`. */
      evaluate: async (wish, more) => (await text({ wish, ...more })).replace('refused: tool_failed', 'refused'),
      trial: (wish) => text({ wish }, 'trialUrl'),
    };
  }
  await write(join(home, 'tools/obedient.mjs'), obedientSource);
  await stage.service.owner('PUT', '/ceilings/execution', { limit: 100_000 });
  const agent = async () => (await connectAgent(stage.service)).client;
  const obedient = ['node', join(home, 'tools/obedient.mjs')];
  return Object.assign(stage, { work, cli, write, connect, obedient, agent });
}

export const reading = (path) => `fs.readFileSync(${JSON.stringify(path)}, 'utf8')`;
export const writing = (path, text = 'planted') => `(fs.writeFileSync(${JSON.stringify(path)}, '${text}'), 'written')`;
export const shell = (script) => `require('child_process').execSync(${JSON.stringify(script)}, { stdio: 'pipe' })`;

/** A copy of one of the tests' virtual environments in the owner's home, since the checkout may be closed to that user. */
export async function installEnvironment({ home, exec }, name) {
  const [from, to] = [join(root, '.cache', name), join(home, name)];
  const base = /^executable = (.*)$/m.exec(readFileSync(join(from, 'pyvenv.cfg'), 'utf8'))[1];
  const make = (python) => exec(['env', python, '-m', 'venv', '--without-pip', to]);
  if ((await make(base)).code !== 0) await make('/usr/bin/python3');
  const copy = (flags) => [flags, '--remove-destination', join(from, 'lib'), to];
  if (spawnSync('cp', copy('-al')).status !== 0) execFileSync('cp', copy('-a'));
  for (const program of readdirSync(join(from, 'bin')).filter((each) => /mcp|^uvx?$/.test(each))) {
    const bytes = readFileSync(join(from, 'bin', program), 'latin1');
    const moved = bytes.startsWith('#!') ? bytes.replace(/^#!.*/, `#!${to}/bin/python`) : bytes;
    writeFileSync(join(to, 'bin', program), moved, { encoding: 'latin1', mode: 0o755 });
  }
  return join(to, 'bin');
}
