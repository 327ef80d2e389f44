import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { placeOf } from './holds.ts';
import { hostsIn, pathsIn, withScriptSplit, wordsOf } from './names.ts';

const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'sharelet-')));
afterAll(() => rmSync(cwd, { recursive: true }));
for (const folder of ['docs', 'test', 'my files']) mkdirSync(join(cwd, folder));
writeFileSync(join(cwd, 'shop.db'), '');
const words = (args, env = {}) => wordsOf({ command: 'server', args, env });

test.each([
  [['docs', 'stdio'], {}, ['docs']],
  [[`${cwd}/my files`], {}, ['my files']],
  [[`--db=sqlite:///${cwd}/shop.db`, 'sqlite:///shop.db', `file://${cwd}/docs`], {}, ['shop.db', 'shop.db', 'docs']],
  [['--db-path', 'new.db', '--model', 'gpt-4.1'], {}, ['new.db']],
  [[`{"roots":["${cwd}/docs"]}`, '/dev/stdin', '/api/v1'], {}, ['docs']],
  [[], { ALLOWED_DIRS: `${cwd}/docs,${cwd}/test`, NODE_ENV: 'test' }, ['docs', 'test']],
  [[], { MEMORY_FILE_PATH: `${cwd}/memory.jsonl`, API_URL: 'https://example.com/docs' }, ['memory.jsonl']],
])('%j with %j names %j', (args, env, paths) => {
  expect(words(args, env).flatMap((word) => pathsIn(word, cwd).map((path) => relative(cwd, path)))).toEqual(paths);
});

test.each([
  [['postgresql://me:p%40ss@127.0.0.1/shop'], {}, ['localhost:5432']],
  [['--host', 'nas.lan', '--port', '8443'], {}, ['nas.lan:8443']],
  [['host=db.lan port=5433 dbname=shop'], {}, ['db.lan:5433']],
  [[], { PGHOST: 'localhost', REDIS_HOST: 'cache.lan', REDIS_PORT: '6380' }, ['localhost:5432', 'cache.lan:6380']],
  [[], { BASE: 'https://Wiki.lan/api', OLLAMA_HOST: '[::1]' }, ['wiki.lan', 'localhost:11434']],
  [['notes.md', 'llama3:8', 'sqlite:///a.db'], { NO_PROXY: 'router.lan:80', API_KEY: 'a.b:1234' }, []],
])('%j with %j names the hosts %j', (args, env, hosts) => {
  expect(hostsIn(words(args, env))).toEqual(hosts);
});

test.each([
  [{ url: 'https://example.com/mcp' }, 'remote'],
  [{ url: 'http://127.0.0.2:3000/mcp' }, 'loopback'],
  [{ url: 'https://app.localhost/mcp' }, 'loopback'],
  [{ command: 'npx', args: ['mcp-remote', 'http://localhost:3000/sse'] }, 'loopback'],
  [{ command: '/usr/bin/docker', args: ['--context', 'a', 'run', '-i', 'x'] }, 'container'],
  [{ command: 'sh', args: ['-c', 'exec podman run -i x'] }, 'container'],
  [{ command: 'uvx', args: ['docker-mcp', 'start'] }, 'local'],
])('%j is %s', (launch, place) => {
  expect(placeOf(launch)).toBe(place);
});

test("a shell's script is read as the words that the shell would find in it", async () => {
  const script = `cd /a\\ b && DB="/c d" exec shop --name "it's" $(cat /e) 2>/f # not /g`;
  const { args } = await withScriptSplit({ command: '/bin/sh', args: ['-ec', script, 'sh'], env: {} });
  const found = ['cd', '/a b', 'DB=/c d', 'exec', 'shop', '--name', "it's", '$(cat /e)', 'cat', '/e', '/f'];
  expect(args).toEqual(['-ec', ...found, 'sh']);
  expect((await withScriptSplit({ command: 'python', args: ['-c', 'a b'], env: {} })).args).toEqual(['-c', 'a b']);
});
