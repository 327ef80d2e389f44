import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { SessionOptions } from 'node:http2';
import { sign } from '../system/keys.ts';

/*
 * What a host and its relay agree on. The host upgrades `GET /h/<host id>/connect`, and then the
 * roles turn round: inside that connection the relay is an HTTP/2 client, and the host its server.
 */

export const upgradeProtocol = 'sharelet-relay/1';
/** The relay's origin as the host knows it, which is part of all that the host signs. */
export const relayOriginHeader = 'sharelet-relay-origin';

/** What the relay asks of a host. */
export const hostPaths = {
  /** With a `challenge` header. Gives `{publicKey, signature}`. */
  proof: '/proof',
  /** With a `mode` header, once the proof has passed. */
  welcome: '/welcome',
  /** Gives a `SignedAddress`, or null while there is none. */
  address: '/address',
  /** With a `stream` header: the guest of that stream has left, so the host resets it. */
  abandon: '/abandon',
  /** The start of every carried request. */
  guestApi: '/s/api/v1/',
};

export type RelayMode = 'directory' | 'carrying';

/** `present` or `absent`, in the reply to `/h/<host id>/presence`. */
export const presenceHeader = 'sharelet-presence';

/** A host pings this often. */
export const PING_SECONDS = 15;
/** Either side gives up on the other after this long without a ping, or its echo. */
export const SILENCE_SECONDS = 3 * PING_SECONDS;

/** A stream's window is the most that either side holds for a slow reader. */
export const sessionOptions = {
  settings: { initialWindowSize: 256 * 1024, enablePush: false, maxHeaderListSize: 32 * 1024 },
  maxSessionMemory: 128,
} satisfies SessionOptions;
export const CONNECTION_WINDOW_BYTES = 4 * 1024 * 1024;

/** Shows that a host has the enrolment key without giving it away, and is good for that one id. */
export function enrolmentOf(enrolmentKey: string, hostId: string): string {
  return sign(enrolmentKey, 'relay enrolment', hostId);
}

export function proofStatement(relayOrigin: string, challenge: string): string {
  return `sharelet proof\n${relayOrigin}\n${challenge}`;
}

const bodyHeaders = ['content-type', 'content-length'];
export const carriedRequestHeaders = [
  ...bodyHeaders,
  'accept',
  'accept-encoding',
  'authorization',
  'origin',
  'last-event-id',
  'x-forwarded-for',
];
export const carriedReplyHeaders = [...bodyHeaders, 'allow', 'content-encoding', 'content-disposition', 'retry-after'];

/** The headers that are named, and MCP's own. Cookies, redirects and orders to a proxy are not among them. */
export function carried(headers: IncomingHttpHeaders, names: string[]): OutgoingHttpHeaders {
  const kept: OutgoingHttpHeaders = {};
  for (const name in headers) if (names.includes(name) || name.startsWith('mcp-')) kept[name] = headers[name];
  return kept;
}
