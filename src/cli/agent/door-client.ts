import { Pool } from 'undici';
import type { Paths } from '../../core/paths.ts';
import { apiClient } from '../../protocol/api-client.ts';
import { Refusal, type RefusalBody } from '../../protocol/errors.ts';
import { findRecord, startInBackground } from '../connection.ts';

export interface DoorOptions {
  paths: Paths;
  autoStart: boolean;
  localOnly: boolean;
}

interface Session {
  pool: Pool;
  key: string;
}

export interface DoorRequest {
  path: string;
  body?: unknown;
  signal?: AbortSignal;
  /** False for background work, which must not undo the owner's "sharelet stop". */
  mayStart?: boolean;
}

/** One agent's way to the service. It never reads the owner's key, and finds the service again after a restart. */
export class DoorClient {
  readonly #name: string;
  readonly #options: DoorOptions;
  #session: Promise<Session> | undefined;

  constructor(name: string, options: DoorOptions) {
    this.#name = name;
    this.#options = options;
  }

  /** Sent once at most: a call that may have run is never repeated. */
  async request<T>({ path, body, signal, mayStart = true }: DoorRequest): Promise<T> {
    const opening = this.#session ?? this.#open(mayStart);
    this.#session = opening;
    try {
      const { pool, key } = await opening;
      const reply = await pool.request({
        path: `/agent${path}`,
        method: body === undefined ? 'GET' : 'POST',
        headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
        body: JSON.stringify(body),
        signal,
      });
      const json = await reply.body.json();
      if (reply.statusCode >= 400) throw Refusal.fromBody(json as RefusalBody);
      return json as T;
    } catch (error) {
      // Whatever answers on that port next must prove itself before it is sent the key.
      if (this.#session === opening && !signal?.aborted) this.#session = undefined;
      throw error;
    }
  }

  async #open(mayStart: boolean): Promise<Session> {
    const { paths, autoStart, localOnly } = this.#options;
    const running = await findRecord(paths, 'agent');
    const record = running ?? (autoStart && mayStart ? await startInBackground(paths, 'agent') : undefined);
    if (!record)
      throw new Refusal('service_unavailable', 'Sharelet is not running. Its owner can run "sharelet start".');
    const door = apiClient(`${record.origins.console}/agent`, record.key);
    const { key } = await door<{ key: string }>('POST', '/enrol', { name: this.#name, localOnly });
    return { key, pool: new Pool(record.origins.console, { headersTimeout: 0, bodyTimeout: 0 }) };
  }
}
