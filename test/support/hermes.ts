import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { stringify } from 'yaml';
import { apiClient } from '../../src/platform/contract/api-client.ts';
import { pathsIn } from '../../src/platform/system/paths.ts';
import { hermesBin } from './hermes-version.ts';
import { atFileEnd, cliPath, offlineEnv, root, runCli, tempFolder } from './service.ts';
import { startModel } from './stand-ins/model.ts';

const DASHBOARD_TOKEN = 'for-the-test';

/**
 * A profile of real Hermes with the plugin enabled, and a scripted model. Given a service, the plugin uses that one;
 * otherwise it starts its own. `config` is laid over the top-level keys of `config.yaml`.
 */
export async function createHermes({ service = undefined, config = {}, env = {}, home = tempFolder() } = {}) {
  const model = await startModel();
  const [userHome, folder] = [tempFolder(), tempFolder()];
  const dataDir = service?.dataDir ?? join(home, 'plugin-data/sharelet');
  // Hermes asks outside hosts about models and updates. The stand-in hangs up on such requests.
  const [proxy, direct] = [new URL(model.url).origin, '127.0.0.1,localhost'];
  const noOutside = { HTTPS_PROXY: proxy, https_proxy: proxy, NO_PROXY: direct, no_proxy: direct };
  const fullEnv = offlineEnv({
    HOME: userHome,
    HERMES_HOME: home,
    NO_COLOR: '1',
    HERMES_DISABLE_LAZY_INSTALLS: '1',
    HERMES_DASHBOARD_SESSION_TOKEN: DASHBOARD_TOKEN,
    ...noOutside,
    ...env,
  });

  function configure(changes = {}) {
    const base = {
      model: { provider: 'custom', default: 'scripted', base_url: model.url, api_key: 'none', context_length: 200_000 },
      approvals: { mode: 'manual' },
      auxiliary: { title_generation: { enabled: false } },
      security: { tirith_enabled: false, allow_lazy_installs: false },
      model_catalog: { enabled: false },
      updates: { check: false },
      // Declined already, so that the later version does not ask.
      telemetry: { shared_metrics: { enabled: false, send: false, offer_version: 2 } },
      tools: { tool_search: { enabled: 'off' } },
      mcp_discovery_timeout: 60,
      plugins: { enabled: ['sharelet'], entries: { sharelet: { settings: { port: 0, guest_port: 0 } } } },
    };
    writeFileSync(join(home, 'config.yaml'), stringify({ ...base, ...config, ...changes }));
  }

  function setCommand(command) {
    writeFileSync(join(home, 'plugin-data/sharelet/launch.json'), JSON.stringify({ command, dataDir }));
  }

  function start(program, args, cwd) {
    const child = spawn(join(hermesBin, program), args, { env: fullEnv, cwd });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (output[name] += chunk));
    const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
    const stop = (signal = 'SIGKILL') => {
      child.kill(signal);
      return ended;
    };
    atFileEnd(stop);
    return { child, output, ended, stop };
  }

  function run(args, { cwd = folder } = {}) {
    const { child, ended } = start('hermes', args, cwd);
    child.stdin.end();
    return ended;
  }

  mkdirSync(join(home, 'plugin-data/sharelet'), { recursive: true });
  cpSync(join(root, 'hermes'), join(home, 'plugins/sharelet'), { recursive: true });
  configure();
  setCommand([process.execPath, cliPath]);
  if (!service) atFileEnd(() => runCli(['stop', '--data-dir', dataDir]));

  return {
    home,
    dataDir,
    /** The working directory, unless another is given. */
    folder,
    env: fullEnv,
    /** `model.requests` holds all that the model was sent. */
    model,
    configure,
    /** The owner's side of the service that the plugin has started. */
    service() {
      const { pid, origins, key } = JSON.parse(readFileSync(pathsIn(dataDir).serviceRecord, 'utf8'));
      return { pid, origins, owner: apiClient(`${origins.console}/api`, key) };
    },
    /** Runs `hermes ARGS…` to its end. */
    run,
    start: (args, { cwd = folder } = {}) => start('hermes', args, cwd),
    /** `hermes serve`, the desktop app's backend. `request` takes a path under our plugin's routes. */
    async serve() {
      const { child, output, ended } = start('hermes', ['serve', '--port', '0'], folder);
      const portIn = () => /(?:127\.0\.0\.1:|port=)([1-9]\d*)/.exec(output.stdout)?.[1];
      while (!portIn()) {
        if ('code' in (await Promise.race([once(child.stdout, 'data'), ended]))) throw new Error(output.stderr);
      }
      return {
        request(path, { method, body, profile, token = DASHBOARD_TOKEN } = {}) {
          const url = new URL(`http://127.0.0.1:${portIn()}/api/plugins/sharelet${path}`);
          if (profile) url.searchParams.set('profile', profile);
          const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
          return fetch(url, { method, headers, body: JSON.stringify(body) });
        },
      };
    },
    /** From now on the plugin cannot start the service. */
    preventStarts: () => setCommand([process.execPath, join(root, 'test/support/stand-ins/broken-service.js')]),
    allowStarts: () => setCommand([process.execPath, cliPath]),

    /**
     * One real `hermes chat`. Each step is `[tool, args]`, or a function of the results so far that gives one.
     * `results` are the texts that the model got back.
     */
    async chat(steps, { cwd = folder, args = [] } = {}) {
      const { prompt, results } = model.script(steps);
      const ended = await run(['chat', '-Q', '-q', prompt, ...args], { cwd });
      if (model.failure) throw model.failure;
      if (ended.code !== 0) throw new Error(`hermes chat failed: ${ended.stdout}${ended.stderr}`);
      return { ...ended, results };
    },

    /** A lasting Hermes process with no model: quick calls through Hermes's whole tool pipeline. */
    async open({ cwd = folder } = {}) {
      const { child, output, ended, stop } = start('python', [join(root, 'test/support/hermes_driver.py')], cwd);
      const waiting = new Map();
      createInterface({ input: child.stdout }).on('line', (line) => {
        const { id, ...answer } = JSON.parse(line);
        waiting.get(id)(answer);
      });
      async function ask(action, input) {
        const id = waiting.size;
        const answered = new Promise((resolve) => waiting.set(id, resolve));
        child.stdin.write(`${JSON.stringify({ id, action, input })}\n`);
        const { value, error } = await Promise.race([
          answered,
          ended.then(() => ({ error: output.stderr || 'ended' })),
        ]);
        if (error) throw new Error(error);
        return value;
      }
      child.stdin.on('error', () => {});
      await ask('python', { code: '' });
      return {
        pid: child.pid,
        stop,
        /** The result's text. `ids` may hold `session_id` and `task_id`. */
        call: (tool, args = {}, ids = {}) => ask('call', { tool, args, ids }),
        /** Such as `/sharelet links`. */
        slash: (line) => ask('slash', { line }),
        /** Runs code inside the process, and gives what it leaves in `value`. */
        python: (code) => ask('python', { code }),
      };
    },
  };
}
