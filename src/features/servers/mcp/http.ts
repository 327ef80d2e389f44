import {
  InsufficientScopeError,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { messageOf } from '../../../platform/contract/errors.ts';
import { NeedsOwner, type UrlLaunch, urlProblem } from '../launch.ts';
import { authOptions } from './auth-options.ts';
import { Connection, type ConnectionOptions } from './connection.ts';
import { ReplyStreams } from './reply-streams.ts';

/** Failures that happen before any byte of a request is sent. */
const neverConnected = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT/;
/** How a server of the older HTTP+SSE transport answers a POST to its stream's address. */
const olderTransportStatuses = [400, 404, 405];

/** Connects by Streamable HTTP, in either protocol era, or failing that by the older HTTP+SSE. */
export async function openHttp(launch: UrlLaunch, options: ConnectionOptions): Promise<Connection> {
  const problem = urlProblem(launch.url);
  if (problem) throw new Error(problem);
  try {
    return await open(launch, options).catch((error) => {
      if (launch.sse || !(error instanceof SdkHttpError) || !olderTransportStatuses.includes(error.status)) throw error;
      return open({ ...launch, sse: true }, options).catch((second) => {
        throw second instanceof SseError ? error : second;
      });
    });
  } catch (error) {
    throw refusalOf(error, launch, options) ?? new Error(describe(error));
  }
}

function open(launch: UrlLaunch, options: ConnectionOptions): Promise<Connection> {
  const streams = new ReplyStreams();
  const auth = authOptions(launch, options.signIn, async (callback) => transport.finishAuth(callback));
  const settings = { ...auth, requestInit: { headers: launch.headers }, fetch: streams.fetch };
  const url = new URL(launch.url);
  const transport = launch.sse
    ? new SSEClientTransport(url, settings)
    : new StreamableHTTPClientTransport(url, settings);
  streams.attach(transport);
  // The older transport's session ends with its stream, which would otherwise reopen with no handshake.
  if (launch.sse) transport.onerror = (error) => error instanceof SseError && void transport.close();
  return Connection.open(
    {
      transport,
      era: launch.sse ? 'legacy' : 'auto',
      hasSession: () => transport instanceof SSEClientTransport || transport.sessionId !== undefined,
      originOf: (request) => streams.originOf(request),
      refusal: (error) => refusalOf(error, launch, options),
    },
    options,
  );
}

/** Explains an error which proves that the server did not take the request. */
function refusalOf(error: unknown, { url }: UrlLaunch, { signIn }: ConnectionOptions): Error | undefined {
  const { host } = new URL(url);
  if (error instanceof UnauthorizedError && signIn?.address) {
    return new NeedsOwner({ state: 'needs_sign_in' }, `${host} asks you to sign in.`);
  }
  const status = error instanceof SdkHttpError ? error.status : undefined;
  if (
    status === 401 ||
    status === 403 ||
    error instanceof UnauthorizedError ||
    error instanceof InsufficientScopeError
  ) {
    return new Error(`${host} refused access${status ? ` (HTTP ${status})` : ''}. Check the credentials.`);
  }
  if (status === 404) return new Error(`${host} knows no such address or session (HTTP 404).`);
  const { code } = rootCause(error) as { code?: unknown };
  return neverConnected.test(String(code)) ? new Error(`${host} cannot be reached (${code}).`) : undefined;
}

function describe(error: unknown): string {
  if (error instanceof SdkHttpError) return `The address answered with HTTP ${error.status}, not as an MCP server.`;
  const cause = rootCause(error);
  return cause === error ? messageOf(error) : `${messageOf(error)} (${messageOf(cause)})`;
}

function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause instanceof Error ? rootCause(error.cause) : error;
}
