import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { installPython } from '../../scripts/setup/python.js';
import { cache, npm, say } from '../../scripts/setup/run.js';
import { whenChanged } from '../../scripts/setup/stamp.js';
import { installSystemPackages } from '../../scripts/setup/system.js';
import { atFileEnd, tempFolder } from '../../test/support/service.ts';
import { type Echo, poster } from '../support/load.ts';
import { echoServer } from '../support/sharelet.ts';

const here = import.meta.dirname;

/** Installs Gradio if need be, and returns what starts it, so that a start can be timed alone. */
export function gradio() {
  installSystemPackages(['python3-venv']);
  const python = join(installPython('gradio', 'bench/peers/requirements.txt'), 'python');
  const env = { GRADIO_ANALYTICS_ENABLED: 'False', HF_HUB_DISABLE_TELEMETRY: '1', HF_HUB_OFFLINE: '1' };
  return async () => {
    const peer = await startPeer(python, [join(here, 'echo.py')], env);
    const post = poster(`${peer.origin}/gradio_api/run/echo`);
    const echo: Echo = async (text) => JSON.parse(await post({ data: [text] })).data?.[0];
    return { ...peer, echo };
  };
}

/** One session, so that supergateway, like Sharelet, keeps one echo server for all connections. */
export async function startSupergateway(): Promise<{ echo: Echo; url: string }> {
  const folder = join(cache, 'supergateway');
  whenChanged(join(folder, '.manifest'), ['bench/peers/package.json'], () => {
    say('Installing supergateway…');
    cpSync(join(here, 'package.json'), join(folder, 'package.json'));
    npm('install --ignore-scripts --no-audit --no-fund', { cwd: folder });
  });
  const { origin } = await startPeer(process.execPath, [
    ...['--import', join(here, 'loopback.js'), join(folder, 'node_modules/supergateway/dist/index.js')],
    ...['--stdio', echoServer.map((word) => `"${word}"`).join(' ')],
    ...['--outputTransport', 'streamableHttp', '--stateful', '--logLevel', 'none'],
  ]);
  const post = poster(`${origin}/mcp`, await openSession(`${origin}/mcp`));
  await post({ jsonrpc: '2.0', method: 'notifications/initialized' });
  return {
    url: `${origin}/mcp`,
    async echo(text) {
      const params = { name: 'echo', arguments: { text } };
      const event = await post({ jsonrpc: '2.0', id: text, method: 'tools/call', params });
      return JSON.parse(event.slice(event.indexOf('{'))).result?.content[0].text ?? event;
    },
  };
}

/** Returns the headers that the session's requests carry. */
async function openSession(url: string): Promise<Record<string, string>> {
  const accept = 'application/json, text/event-stream';
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'bench', version: '1' } };
  const response = await fetch(url, {
    method: 'POST',
    headers: { accept, 'content-type': 'application/json' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'initialize', params }),
  });
  await response.text();
  return { accept, 'mcp-session-id': response.headers.get('mcp-session-id') };
}

/** Starts a program that prints its loopback port when it is ready. */
async function startPeer(program: string, args: string[], env = {}) {
  const child = spawn(program, args, {
    cwd: tempFolder(),
    env: { ...process.env, ...env },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  async function stop(): Promise<void> {
    child.kill();
    await exited;
  }
  atFileEnd(stop);
  const [port] = await Promise.race([once(createInterface({ input: child.stdout }), 'line'), exited]);
  if (typeof port !== 'string') throw new Error(`${args.join(' ')} did not start`);
  return { origin: `http://127.0.0.1:${port}`, pid: child.pid, stop };
}
