import { inject } from 'light-my-request';
import { vi } from 'vitest';
import { assemble } from '../../src/platform/assemble.ts';
import { apiClient } from '../../src/platform/contract/api-client.ts';
import { clientOver } from '../../src/platform/contract/client.ts';
import { features as allFeatures } from '../../src/programs/features.ts';
import { dataOf } from './results.ts';
import { atFileEnd, offlineEnv, tempFolder } from './service.ts';

const origins = { console: 'http://localhost:9271', guest: 'http://127.0.0.1:9272', local: 'http://127.0.0.1:9273' };

/** The whole service inside the test's own process, from source and with no port. Nothing listens at its origins. */
export async function startInProcess({ dataDir = tempFolder(), features = allFeatures, options = {} } = {}) {
  for (const name of ['SHARELET_CLOUDFLARED', 'DBUS_SESSION_BUS_ADDRESS']) vi.stubEnv(name, offlineEnv()[name]);
  const assembly = assemble(features, { dataDir, cloudflared: process.env.SHARELET_CLOUDFLARED, ...options });
  let stopping: Promise<void> | undefined;
  const stop = () => (stopping ??= assembly.stop());
  atFileEnd(stop);
  await assembly.prepare();
  assembly.start(origins);
  const { doors, records } = assembly;
  const listeners = { [origins.console]: doors.console, [origins.guest]: doors.public, [origins.local]: doors.local };

  /** Takes the place of `fetch` for the three origins. */
  async function request(address, { method = 'GET', headers = {}, body, signal } = {}) {
    const { origin, host, pathname, search } = new URL(address);
    const asked = { method, url: pathname + search, headers: { host, ...headers }, payload: body, signal };
    const answer = await inject(listeners[origin].handle, asked);
    const content = answer.rawPayload.length > 0 ? answer.rawPayload : null;
    return new Response(content, { status: answer.statusCode, headers: answer.headers });
  }
  const send = (base, key, headers = {}) => apiClient(base, key, headers, request);

  return {
    dataDir,
    origins,
    paths: assembly.core.paths,
    ownerKey: records.owner.key,
    assembly,
    request,
    /** Calls by method and path, as in `owner('GET', '/bell')`, which pins what goes over the wire. */
    send,
    owner: send(`${origins.console}/api`, records.owner.key),
    /** Calls the owner's door by route, as in `api(bell.status)`. */
    api: clientOver(send(`${origins.console}/api`, records.owner.key)),
    /** Enrols an agent. `call` gives a tool's result, and `use` only its data, or throws its error. */
    async agent(name = 'Agent') {
      const door = `${origins.console}/agent`;
      const { key } = await send(door, records.agent.key)('POST', '/enrol', { name });
      const api = send(door, key);
      const call = (tool, args = {}) => api('POST', '/calls', { name: tool, arguments: args });
      return { key, api, call, use: async (tool, args) => dataOf(await call(tool, args)) };
    },
    stop,
    async restart() {
      await stop();
      return startInProcess({ dataDir, features, options });
    },
  };
}

/** Moves the clock that an in-process service reads. Timers keep real time. It lasts until the file ends. */
export function passSeconds(seconds) {
  const then = Date.now() + seconds * 1000;
  if (!vi.isFakeTimers()) vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  atFileEnd(() => vi.useRealTimers());
  vi.setSystemTime(then);
}
