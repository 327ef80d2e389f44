import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import { asRefusal, keepAliveTimeout } from './http.ts';

/** The routes below some paths, which are set up at the first request for one. */
export interface Mount {
  paths: readonly string[];
  createApp(): Promise<FastifyInstance>;
}

/** One HTTP server in front of several apps. Fastify takes no route once it runs, and features load later than that. */
export class Listener {
  readonly server: Server;
  readonly #apps = new Map<Mount, FastifyInstance>();
  readonly #opening = new Map<Mount, Promise<FastifyInstance>>();

  /** The first mount also answers for every path that none names. */
  constructor(
    private readonly mounts: [Mount, ...Mount[]],
    private readonly log: Logger,
  ) {
    // A guest's slow upload has limits of its own.
    this.server = createServer({ keepAliveTimeout, headersTimeout: 20_000, requestTimeout: 0 }, this.handle);
  }

  /** Answers a request, whether it came through a port or from a test. */
  readonly handle = (request: IncomingMessage, response: ServerResponse): void => {
    const mount = claimantOf(this.mounts, request.url ?? '') ?? this.mounts[0];
    const app = this.#apps.get(mount);
    if (app) app.routing(request, response);
    else
      this.open(mount).then(
        (opened) => opened.routing(request, response),
        (error) => this.#fail(error, response),
      );
  };

  open(mount: Mount): Promise<FastifyInstance> {
    const opening = this.#opening.get(mount) ?? this.#create(mount).finally(() => this.#opening.delete(mount));
    this.#opening.set(mount, opening);
    return opening;
  }

  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    await Promise.all([...this.#apps.values()].map((app) => app.close()));
  }

  async #create(mount: Mount): Promise<FastifyInstance> {
    const app = await mount.createApp();
    await app.ready();
    this.#apps.set(mount, app);
    return app;
  }

  #fail(error: Error, response: ServerResponse): void {
    this.log.error({ err: error }, 'a request found no routes');
    const { status, body } = asRefusal(error);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  }
}

/** The one whose paths hold the longest beginning of this address. */
export function claimantOf<T extends { paths?: readonly string[] }>(all: readonly T[], url: string): T | undefined {
  let [claimant, longest]: [T | undefined, number] = [undefined, 0];
  for (const each of all) {
    for (const path of each.paths ?? []) {
      if (path.length > longest && url.startsWith(path) && '/?'.includes(url.charAt(path.length))) {
        [claimant, longest] = [each, path.length];
      }
    }
  }
  return claimant;
}
