import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { InputOf, ReplyOf, Route } from '../contract/route.ts';
import type { Entries } from './loosening.ts';

/** A request whose input has passed its route's checks. */
export type Checked<R extends Route> = InputOf<R> & { request: FastifyRequest };

/** Returning `reply` leaves the answer to the handler, as for a stream. */
type Answer<R extends Route> = ReplyOf<R> | FastifyReply;
export type Handler<R extends Route> = (checked: Checked<R>, reply: FastifyReply) => Answer<R> | Promise<Answer<R>>;

/** What only the service can say of an owner's request, since it depends on what is stored. */
export interface Judgement<R extends Route> {
  /** A route whose `loosens` is `depends` must have it. */
  loosens?(checked: Checked<R>): boolean;
  /**
   * What the signer reads in place of the body: names for ids, and the terms that would result. The signature covers
   * them, so they must not change with time alone. Undefined entries are left out.
   */
  describe?(checked: Checked<R>): Entries | Promise<Entries>;
}

/** Answers a route of a contract. Input that fails its schemas is refused before any of these functions sees it. */
export function serve<R extends Route>(
  app: FastifyInstance,
  route: R,
  handler: Handler<R>,
  { loosens, describe }: Judgement<R> = {},
): void {
  const check = (request: FastifyRequest): Checked<R> =>
    ({
      request,
      params: route.params ? route.params.parse(request.params) : request.params,
      query: route.query?.parse(request.query),
      body: route.body?.parse(request.body ?? {}),
    }) as Checked<R>;
  app.route({
    method: route.method,
    url: route.path,
    bodyLimit: route.bodyLimit,
    config: {
      route,
      loosens:
        route.loosens === 'depends' ? loosens && ((request) => loosens(check(request))) : () => route.loosens !== false,
      describe: describe && ((request) => describe(check(request))),
    },
    handler: (request, reply) => handler(check(request), reply),
  });
}
