import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { apiClient } from '../../src/platform/contract/api-client.ts';
import { pathsIn } from '../../src/platform/system/paths.ts';
import { removeTree } from '../../src/platform/system/remove-tree.ts';

export const root = join(import.meta.dirname, '../..');
export const cliPath = join(root, 'dist/cli.js');

const cleanUps = [];

/** Called for each test file by `setup.ts`, and after each benchmark. */
export async function endFile() {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
}

/** Runs when the test file ends, last in first out. */
export function atFileEnd(cleanUp) {
  cleanUps.push(cleanUp);
}

export function tempFolder(parent = tmpdir()) {
  const folder = mkdtempSync(join(parent, 'sharelet-'));
  // A process that is just ending can still add a file, and an overlay leaves a folder that only root can enter.
  atFileEnd(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }).catch(() => removeTree(folder)));
  return folder;
}

/** A missing cloudflared and desktop, so that no test can run the real one or pop up a notification. */
export function offlineEnv(env = {}) {
  return {
    ...process.env,
    SHARELET_CLOUDFLARED: join(tmpdir(), 'no-such-cloudflared'),
    DBUS_SESSION_BUS_ADDRESS: 'disabled:',
    ...env,
  };
}

/** Runs the built CLI. `json` is its parsed output when `--json` is among the arguments. */
export function runCli(args, { env = {}, cwd = root } = {}) {
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      [cliPath, ...args],
      { env: offlineEnv(env), cwd, maxBuffer: 1e8 },
      (error, stdout, stderr) => {
        const json = args.includes('--json') && stdout ? JSON.parse(stdout) : undefined;
        resolve({ code: error?.code ?? 0, stdout, stderr, json });
      },
    );
  });
}

/** Starts a built command that prints one line of JSON when ready, and ends it with the file. `under` wraps it. */
export async function startCommand(args, env = {}, under = [], nodeFlags = []) {
  const [command, ...words] = [...under, process.execPath, ...nodeFlags, cliPath, '--json', ...args];
  const child = spawn(command, words, {
    env: offlineEnv(env),
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const stop = async (signal = 'SIGTERM') => {
    child.kill(signal);
    await exited;
  };
  atFileEnd(stop);
  const [line] = await Promise.race([once(createInterface({ input: child.stdout }), 'line'), exited]);
  const ready = JSON.parse(line);
  if (!ready || typeof ready !== 'object' || ready.error) throw new Error(`${args[0]} did not start: ${line}`);
  return { child, ready, stop };
}

/** The built service as a process of its own, on free ports. */
export async function startService({
  dataDir = tempFolder(),
  args = [],
  env = {},
  guestPort = 0,
  under = [],
  nodeFlags = [],
} = {}) {
  const { child, stop } = await startCommand(
    ['start', '--no-open', '--data-dir', dataDir, '--port', '0', '--guest-port', String(guestPort), ...args],
    env,
    under,
    nodeFlags,
  );
  const paths = pathsIn(dataDir);
  const { origins, key: ownerKey } = JSON.parse(readFileSync(paths.serviceRecord, 'utf8'));
  const owner = apiClient(`${origins.console}/api`, ownerKey);
  const cli = (...words) => runCli(['--json', '--data-dir', dataDir, ...words], { env });
  return {
    dataDir,
    paths,
    origins,
    ownerKey,
    pid: child.pid,
    owner,
    cli,
    stop,
    /** The same data folder and guest port, so that links go on working. */
    async restart(signal = 'SIGTERM') {
      await stop(signal);
      return startService({ dataDir, args, env, under, guestPort: new URL(origins.guest).port });
    },
    async connect(name, ...command) {
      const { json, stderr } = await cli('connect', '--name', name, '--', ...command);
      if (json?.[0]?.state !== 'ready') throw new Error(`${name} did not connect: ${stderr}`);
    },
    /** Makes a link, giving any confirmation that the tool needs. */
    async share(toolId, settings = {}) {
      const { tool } = await owner('POST', '/links/preview', { toolId });
      return owner('POST', '/links', { toolId, confirm: tool.fingerprint, ...settings });
    },
    entryAddress: async () => (await owner('POST', '/tickets')).url,
  };
}

/** The holder of a link, calling its API. A refusal is thrown. */
export function guestOf(url, send = apiClient) {
  const [base, token] = url.split('#');
  const api = send(`${base}/api/v1`, token);
  const start = (input, requestId = randomUUID()) => api('POST', '/runs', { input, requestId });
  async function finish(run) {
    while (run.state === 'queued' || run.state === 'running')
      run = await api('GET', `/runs/${run.id}?wait=20&seen=${run.revision}`);
    return run;
  }
  return { base: `${base}/api/v1`, token, api, start, finish, run: async (input) => finish(await start(input)) };
}

/** The command line of a real MCP server from npm, such as `everything` or `memory`. */
export function realServer(name) {
  return [process.execPath, join(root, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`)];
}
