import { once } from 'node:events';
import { WebSocket } from 'ws';
import { door as agentDoor } from '../../calls/contract/routes.ts';
import { findRecord, startInBackground } from '../../cli/connection.ts';
import { apiClient } from '../../contract/api-client.ts';
import { clientOver } from '../../contract/client.ts';
import { Refusal } from '../../contract/errors.ts';
import { markNumbers, unmarkNumbers } from '../../contract/exact-numbers.ts';
import { limits } from '../../contract/limits.ts';
import { type Handlers, Peer } from '../../contract/peer.ts';
import type { FeatureDefinition } from '../../definition.ts';
import type { Paths } from '../../system/paths.ts';
import { agentSocketPath, type DoorCalls, type DoorEvents } from '../contract/agents.ts';

export interface DoorOptions {
  paths: Paths;
  autoStart: boolean;
  localOnly: boolean;
  features: readonly FeatureDefinition[];
}

type Door = Peer<DoorCalls, DoorEvents>;

/** One agent's way to the service. It never reads the owner's key, and finds the service again after a restart. */
export class DoorClient {
  readonly #name: string;
  readonly #options: DoorOptions;
  readonly #events: Handlers<DoorEvents>;
  #door: Promise<Door> | undefined;

  constructor(name: string, options: DoorOptions, events: Handlers<DoorEvents>) {
    this.#name = name;
    this.#options = options;
    this.#events = events;
  }

  /** `mayStart` is false for background work, which must not undo the owner's "sharelet stop". */
  open(mayStart = true): Promise<Door> {
    this.#door ??= this.#connect(mayStart).catch((error) => {
      this.#door = undefined;
      throw error;
    });
    return this.#door;
  }

  async #connect(mayStart: boolean): Promise<Door> {
    const { paths, autoStart, localOnly, features } = this.#options;
    const running = await findRecord(paths, 'agent');
    const record = running ?? (autoStart && mayStart ? await startInBackground(paths, 'agent') : undefined);
    if (!record)
      throw new Refusal('service_unavailable', 'Sharelet is not running. Its owner can run "sharelet start".');
    const enrolment = clientOver(apiClient(`${record.origins.console}/agent`, record.key));
    const { key } = await enrolment(agentDoor.enrol, { body: { name: this.#name, localOnly, pid: process.ppid } });
    const api = clientOver(apiClient(`${record.origins.console}/agent`, key));
    for (const feature of features) await feature.onMcpConnect?.(api);
    const socket = new WebSocket(record.origins.console + agentSocketPath, {
      headers: { authorization: `Bearer ${key}` },
      // Masks protect proxies from a page's bytes. There is neither here, and a mask of zeros costs no pass over the data.
      generateMask: (mask) => mask.fill(0),
    });
    await once(socket, 'open');
    const door: Door = new Peer((text) => socket.send(withinLimit(unmarkNumbers(text))), this.#events, 'Sharelet');
    socket.on('message', (data) => door.receive(markNumbers(String(data))));
    socket.on('error', () => socket.terminate());
    socket.on('close', () => {
      this.#door = undefined;
      door.close();
    });
    return door;
  }
}

/** The service would end the socket, and every other call with it. */
function withinLimit(text: string): string {
  if (Buffer.byteLength(text) <= limits.bodyBytes) return text;
  throw new Refusal('too_large', `The request is larger than ${limits.bodyBytes / 1024 / 1024} MiB.`);
}
