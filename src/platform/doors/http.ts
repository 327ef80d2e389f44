import Fastify, {
  type FastifyError,
  type FastifyInstance,
  type FastifyReply,
  type FastifyRequest,
  type FastifyServerOptions,
} from 'fastify';
import type { Logger } from 'pino';
import { ZodError } from 'zod';
import { Refusal } from '../contract/errors.ts';
import { isLoopback } from '../contract/hosts.ts';
import { limits } from '../contract/limits.ts';

const replyHeaders = {
  'cache-control': 'no-store',
  'x-content-type-options': 'nosniff',
  'content-security-policy': "default-src 'none'; frame-ancestors 'none'; sandbox",
};

/** Longer than cloudflared's 90 s, so that it never reuses a connection as we close it. */
export const keepAliveTimeout = 95_000;

// Bodies are checked with zod, so Fastify's own schema compilers need not load.
const noCompiler = (): never => {
  throw new Error('Routes take no Fastify schemas.');
};

/** A Fastify server that answers every failure as `{error: {code, message}}`. */
export function createHttpServer(log: Logger, options: FastifyServerOptions = {}): FastifyInstance {
  const app = Fastify({
    bodyLimit: limits.bodyBytes,
    forceCloseConnections: true,
    keepAliveTimeout,
    schemaController: { compilersFactory: { buildValidator: noCompiler, buildSerializer: noCompiler } },
    ...options,
  });
  app.server.headersTimeout = 20_000;
  app.removeContentTypeParser('text/plain');
  app.addHook('onRequest', (_request, reply, done) => {
    reply.headers(replyHeaders);
    done();
  });
  // Fastify would read and parse the body first.
  app.addHook('preParsing', (request, _reply, payload, done) =>
    done(request.is404 ? new Refusal('not_found', 'There is nothing at this address.') : null, payload),
  );
  app.setErrorHandler((error: FastifyError, request, reply) => {
    const refusal = asRefusal(error);
    if (refusal.code === 'internal') log.error({ err: error, route: request.routeOptions.url }, 'request failed');
    if (refusal.details.retryAfterSeconds) reply.header('retry-after', refusal.details.retryAfterSeconds);
    reply.status(refusal.status).send(refusal.body);
  });
  return app;
}

/** For the reply to a POST that no page can make. Python's client takes longer to read these than the rest of it. */
export function omitBrowserHeaders(reply: FastifyReply): void {
  for (const name of Object.keys(replyHeaders)) reply.removeHeader(name);
  reply.raw.sendDate = false;
}

export function bearerOf(request: Pick<FastifyRequest, 'headers'>): string {
  return /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? '';
}

const forwardingHeaders = ['forwarded', 'x-forwarded-for', 'x-forwarded-host', 'cf-connecting-ip'];

/** Whether a request is addressed to this computer, and no proxy or tunnel says that it passed it on. */
export function isDirect({ headers }: Pick<FastifyRequest, 'headers'>): boolean {
  return isLoopback(headers.host ?? '') && !forwardingHeaders.some((name) => name in headers);
}

/** Aborts when the caller goes away before it has been answered. */
export function signalOf({ raw }: FastifyReply): AbortSignal {
  const abort = new AbortController();
  raw.once('close', () => raw.writableEnded || abort.abort());
  return abort.signal;
}

/** A system's own message names a path, which a guest or an agent must not read. */
const systemFaults: [RegExp, string][] = [
  [/^(EMFILE|ENFILE)$/, 'The service has too many files open'],
  [/^(ENOSPC|EDQUOT|EFBIG|SQLITE_FULL)$/, "The disk of the service's computer is full"],
  [/^(EROFS$|SQLITE_READONLY)/, 'A folder that the service must write to is read-only'],
  [/^(EACCES|EPERM)$/, 'The service has no permission for a file or folder that it needs'],
  [/^(EIO$|SQLITE_IOERR)/, "The disk of the service's computer reported an error"],
  [/^(ENOMEM|SQLITE_NOMEM)$/, "The service's computer is out of memory"],
  [/^SQLITE_(CORRUPT|NOTADB)/, 'The store is damaged, and "sharelet doctor" has the remedy'],
];

/** What a caller may be told of a failure. */
export function asRefusal(error: Error & { statusCode?: number; code?: string }): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof ZodError) {
    const fields = error.issues.map(({ path, code, message }) => ({
      pointer: `/${path.join('/')}`,
      keyword: code,
      message,
    }));
    const causes = error.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`);
    return new Refusal('invalid_request', causes.join('; '), { fields });
  }
  if (error.statusCode === 413) {
    return new Refusal('too_large', `The request is larger than ${limits.bodyBytes / 1024 / 1024} MiB.`);
  }
  if (error.statusCode === 415) return new Refusal('unsupported_type', 'Send the body as application/json.');
  if (error.statusCode && error.statusCode < 500) return new Refusal('invalid_request', error.message);
  const foreseen = systemFaults.find(([codes]) => codes.test(error.code ?? ''))?.[1];
  const cause = foreseen ? `${foreseen} (${error.code}).` : "Something went wrong. The service's log has the cause.";
  return new Refusal('internal', cause);
}
