import http from 'node:http';
import { type IncomingHttpHeaders, performServerHandshake, type ServerHttp2Stream } from 'node:http2';
import https from 'node:https';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { addressStatement } from '../../../platform/address/contract/host-key.ts';
import {
  CONNECTION_WINDOW_BYTES,
  enrolmentOf,
  hostPaths,
  PING_SECONDS,
  presenceHeader,
  proofStatement,
  type RelayMode,
  relayOriginHeader,
  SILENCE_SECONDS,
  sessionOptions,
  upgradeProtocol,
} from '../../../platform/address/relay-wire.ts';
import { causeOf, Unreachable } from '../problems.ts';
import { passToGuestDoor } from './guest-traffic.ts';
import type { HostIdentity } from './identity.ts';

export interface ConnectionOptions {
  relayOrigin: string;
  enrolmentKey: string;
  identity: HostIdentity;
  guestOrigin: string;
  signal: AbortSignal;
  /** Where guests of a directory relay should call. */
  address(): string | undefined;
  onWelcome(mode: RelayMode): void;
}

/** Holds one outbound connection to the relay and answers what comes down it. Throws when it is lost. */
export async function holdConnection(options: ConnectionOptions): Promise<never> {
  const { relayOrigin, identity, signal } = options;
  const socket = await upgrade(options);
  const session = performServerHandshake(socket, sessionOptions);
  const lost = new AbortController();
  const lose = (why: string): void => lost.abort(new Unreachable('relay_unreachable', why));
  const silence = setTimeout(lose, SILENCE_SECONDS * 1000, 'it stopped answering');
  const pings = setInterval(() => {
    if (!session.destroyed) session.ping((error) => error || silence.refresh());
  }, PING_SECONDS * 1000);
  const agent = new http.Agent({ keepAlive: true, timeout: 60_000 });
  const door = { agent, port: new URL(options.guestOrigin).port, publicHost: new URL(relayOrigin).host };
  const carrying = new Map<string, ServerHttp2Stream>();
  let mode: RelayMode | undefined;

  function answer(headers: IncomingHttpHeaders): unknown {
    if (headers[':path'] === hostPaths.proof) return identity.sign(proofStatement(relayOrigin, `${headers.challenge}`));
    if (headers[':path'] === hostPaths.abandon)
      carrying.get(`${headers.stream}`)?.destroy(new Error('The guest left.'));
    if (headers[':path'] === hostPaths.welcome) {
      mode = headers.mode === 'carrying' ? 'carrying' : 'directory';
      options.onWelcome(mode);
    }
    const origin = headers[':path'] === hostPaths.address && options.address();
    return origin ? { origin, ...identity.sign(addressStatement(relayOrigin, origin)) } : null;
  }

  session.setLocalWindowSize(CONNECTION_WINDOW_BYTES);
  session.on('error', (error) => lose(causeOf(error))).on('close', () => lose('it closed the connection'));
  session.on('stream', (stream: ServerHttp2Stream, headers: IncomingHttpHeaders) => {
    // A stream's failure is a guest who left, and shows as its closing.
    stream.on('error', () => {});
    if (stream.closed || stream.destroyed) return;
    if (mode === 'carrying' && headers[':path']?.startsWith(hostPaths.guestApi)) {
      const id = `${stream.id}`;
      carrying.set(
        id,
        stream.once('close', () => carrying.delete(id)),
      );
      return passToGuestDoor(stream, headers, door);
    }
    stream.resume().respond({ ':status': 200 });
    stream.end(JSON.stringify(answer(headers)));
  });

  const holding = AbortSignal.any([signal, lost.signal]);
  try {
    await untilMisplaced(`${relayOrigin}/h/${identity.id}/presence`, holding);
    throw new Unreachable('relay_unreachable', 'guests are being sent to another replica');
  } catch (error) {
    throw lost.signal.reason ?? error;
  } finally {
    clearTimeout(silence);
    clearInterval(pings);
    session.destroy();
    socket.destroy();
    agent.destroy();
  }
}

function upgrade({ relayOrigin, enrolmentKey, identity, signal }: ConnectionOptions): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const request = (relayOrigin.startsWith('https:') ? https : http).get(`${relayOrigin}/h/${identity.id}/connect`, {
      agent: false,
      signal,
      timeout: 15_000,
      headers: {
        connection: 'upgrade',
        upgrade: upgradeProtocol,
        authorization: `Bearer ${enrolmentOf(enrolmentKey, identity.id)}`,
        [relayOriginHeader]: relayOrigin,
      },
    });
    request.on('timeout', () => request.destroy(new Error('no answer in 15 seconds')));
    request.on('error', (error) => reject(new Unreachable('relay_unreachable', causeOf(error))));
    request.on('response', ({ statusCode, statusMessage }) => {
      if (statusCode === 401) reject(new Unreachable('relay_key_refused'));
      else reject(new Unreachable('relay_unreachable', `HTTP ${statusCode} ${statusMessage}`));
      request.destroy();
    });
    request.on('upgrade', (_response, socket, head) => {
      socket.setTimeout(0).unshift(head);
      resolve(socket);
    });
  });
}

/**
 * When a replica returns or is added, the proxy sends guests to it while we are still held by another.
 * So we ask as a guest would: often while the connection is young, since that is when replicas return.
 */
async function untilMisplaced(presenceUrl: string, signal: AbortSignal): Promise<void> {
  for (const since = Date.now(); ; ) {
    await sleep(Math.min(2000 + (Date.now() - since) / 4, 60_000), undefined, { signal });
    // Only the relay's own "not here" counts. A connection that works is not dropped for a failed look.
    const asked = fetch(presenceUrl, { method: 'HEAD', redirect: 'manual', signal: AbortSignal.timeout(5000) });
    if ((await asked.catch(() => undefined))?.headers.get(presenceHeader) === 'absent') return;
  }
}
