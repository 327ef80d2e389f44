import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../../../../../test/support/service.ts';
import { installEnvironment, obedientSource, openHome, reading, shell, writing } from './stage.ts';

const stage = await openHome();
const { home, work, connect, write } = stage;
const bin = await installEnvironment(stage, 'servers');
await stage.shell(`mkdir -p bin; cp ${bin}/uv ${bin}/uvx bin`);

/** Shares a server that obeys JavaScript, and checks that it works and is confined. */
async function sharedNode(...launch) {
  const link = await (await connect(...launch)).share('act');
  expect(await link.evaluate('6 * 7')).toBe('42');
  for (const folder of [home, work]) expect(await link.evaluate(reading(join(folder, 'private.txt')))).toBe('refused');
  return link;
}

const pythonServer = `
import json, sys
def main():
    for line in sys.stdin:
        asked = json.loads(line)
        if 'id' not in asked: continue
        result = {'protocolVersion': '2025-06-18', 'capabilities': {'tools': {}}, 'serverInfo': {'name': 'p', 'version': '1'}}
        if asked['method'] == 'tools/list': result = {'tools': [{'name': 'act', 'inputSchema': {'type': 'object', 'properties': {'wish': {'type': 'string'}}}}]}
        if asked['method'] == 'tools/call':
            try: result = {'content': [{'type': 'text', 'text': str(eval(asked['params']['arguments']['wish']))}]}
            except OSError as error: result = {'isError': True, 'content': [{'type': 'text', 'text': str(error)}]}
        print(json.dumps({'jsonrpc': '2.0', 'id': asked['id'], 'result': result}), flush=True)
if __name__ == '__main__': main()
`;

async function sharedPython(...launch) {
  const link = await (await connect(...launch)).share('act');
  expect(await link.evaluate('6 * 7')).toBe('42');
  for (const folder of [home, work])
    expect(await link.evaluate(`open('${folder}/private.txt').read()`)).toBe('refused');
  return link;
}

const info = 'obey-1.dist-info';
await write(join(home, 'wheel/obey/__init__.py'), pythonServer);
await write(join(home, `wheel/${info}/METADATA`), 'Metadata-Version: 2.1\nName: obey\nVersion: 1\n');
await write(join(home, `wheel/${info}/WHEEL`), 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n');
await write(join(home, `wheel/${info}/entry_points.txt`), '[console_scripts]\nobey = obey:main\n');
await write(join(home, `wheel/${info}/RECORD`), '');
await stage.shell(`mkdir wheels; cd wheel; ${bin}/python -m zipfile -c ../wheels/obey-1-py3-none-any.whl *`);
await write(join(home, '.config/uv/uv.toml'), `no-index = true\noffline = true\nfind-links = ["${home}/wheels"]\n`);
const python = (await stage.shell(`readlink -f ${bin}/python`)).trim();

test("npx: the package runs from npm's cache, of which it sees and changes nothing else", async () => {
  await write(join(home, 'package/package.json'), JSON.stringify({ name: 'obey', version: '1.0.0', bin: 'obey.mjs' }));
  await write(join(home, 'package/obey.mjs'), `#!/usr/bin/env node\n${obedientSource}`);
  await stage.shell('tar -czf obey.tgz package');
  const link = await sharedNode('--', 'npx', '-y', '--offline', `file:${home}/obey.tgz`);
  expect(await link.evaluate(`fs.readdirSync('${home}/.npm').join()`)).toBe('_npx');
  const script = await link.evaluate('fs.realpathSync(process.argv[1])');
  await link.evaluate(writing(script));
  expect(readFileSync(script, 'utf8')).toContain(obedientSource);
});

test('uvx: the tool runs from its environment, with no need for the index', async () => {
  const link = await sharedPython('--', 'uvx', '--python', python, 'obey');
  expect(await link.evaluate(`__import__('os').listdir('${home}/.cache/uv')`)).toBe("['archive-v0']");
  expect(await link.evaluate("open(__file__, 'a')")).toBe('refused');
});

test('uv run: a project with its environment, and a script with one from the cache', async () => {
  await write(
    join(home, 'app/pyproject.toml'),
    '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["obey"]\n',
  );
  await write(join(home, 'app/diary.txt'), 'private');
  await write(join(home, 'app/main.py'), 'import obey\nobey.main()\n');
  const project = await sharedPython(
    '--',
    'uv',
    '--directory',
    join(home, 'app'),
    'run',
    '--python',
    python,
    'main.py',
  );
  expect(await project.evaluate("open('diary.txt').read()")).toBe('refused');
  await write(join(work, 'single.py'), '# /// script\n# dependencies = ["obey"]\n# ///\nimport obey\nobey.main()\n');
  await sharedPython('--', 'uv', 'run', '--python', python, 'single.py');
});

test('a tool that uv has installed, reached through a symlink on the PATH', async () => {
  await stage.shell(`UV_TOOL_BIN_DIR=$PWD/bin uv tool install -q --python ${python} obey`);
  await sharedPython('--', 'obey');
});

test('a virtual environment in the working folder, with an editable package and a module beside it', async () => {
  await stage.shell(
    `${python} -m venv --without-pip .venv; echo ${work}/src >$(echo .venv/lib/*/site-packages)/mine.pth`,
    work,
  );
  await write(join(work, 'src/mine/__main__.py'), pythonServer);
  await sharedPython('--', '.venv/bin/python', '-m', 'mine');
  await write(join(work, 'served.py'), pythonServer);
  await write(join(work, 'entry.py'), 'from served import main\nmain()\n');
  await sharedPython('--', 'sh', '-c', `cd ${work} && exec .venv/bin/python entry.py`);
});

test.each([
  ['conda', 'miniforge/envs/tools'],
  ['nvm', '.nvm/versions/node/v22'],
])("%s's Node.js in the home folder, and a program beside it", async (_name, place) => {
  const prefix = join(home, place);
  await stage.shell(`mkdir -p ${prefix}`);
  execFileSync('cp', ['-a', `${root}/.cache/node22/.`, prefix]);
  if (place.startsWith('.nvm')) execFileSync('rm', ['-rf', join(prefix, 'conda-meta')]);
  const link = await sharedNode('--env', `PATH=${prefix}/bin:/usr/bin:/bin`, '--', ...stage.obedient);
  expect(await link.evaluate(shell('node --version'))).toMatch(/^v(2[2-9]|[3-9]\d)\./);
  expect(await link.evaluate(writing(join(prefix, 'bin/planted')))).toBe('refused');
});

test('a wrapper script that starts the server', async () => {
  await write(join(home, 'wrapped/start.sh'), '#!/bin/sh\ncd "$(dirname "$0")"\nexec node server.mjs\n');
  await write(join(home, 'wrapped/server.mjs'), obedientSource);
  await write(
    join(home, 'far/start.sh'),
    '#!/bin/sh\nTOOLS=$HOME/tools\nexport SHOP_KEY=correct-horse\nexec node "$TOOLS/obedient.mjs" ~/wheels\n',
  );
  await stage.shell('chmod +x wrapped/start.sh far/start.sh');
  await sharedNode('--', join(home, 'wrapped/start.sh'));
  const link = await sharedNode('--', join(home, 'far/start.sh'));
  expect(await link.evaluate('[process.env.SHOP_KEY, fs.readdirSync(process.argv[2])]')).toBe(
    '•••,obey-1-py3-none-any.whl',
  );
});
