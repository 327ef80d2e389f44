import { once } from 'node:events';
import { get } from 'node:http';
import { performServerHandshake } from 'node:http2';
import { identityOf, newHostKey } from '../../src/features/reach/relay/identity.ts';
import {
  enrolmentOf,
  hostPaths,
  proofStatement,
  relayOriginHeader,
  upgradeProtocol,
} from '../../src/platform/address/relay-wire.ts';
import { atFileEnd, startCommand } from './service.ts';

export const enrolmentKey = 'an enrolment key for tests';
export const relayEnv = { SHARELET_RELAY_KEY: enrolmentKey };

/** The built relay as a process of its own. */
export async function startRelayProgram(args = [], port = 0) {
  const { ready, child, stop } = await startCommand(['relay', '--port', String(port), ...args], relayEnv);
  const { origin } = ready;
  return {
    origin,
    pid: child.pid,
    stop,
    health: async () => (await fetch(`${origin}/healthz`)).json(),
    startAgain: (newArgs = args) => startRelayProgram(newArgs, new URL(origin).port),
  };
}

export const newIdentity = () => identityOf(newHostKey());

/** Asks to upgrade as a host does. Gives the socket, or the status of the refusal. */
export function knock(origin, id, { key = enrolmentKey, headers = {} } = {}) {
  return new Promise((resolve, reject) => {
    get(`${origin}/h/${id}/connect`, {
      agent: false,
      headers: {
        connection: 'upgrade',
        upgrade: upgradeProtocol,
        authorization: `Bearer ${enrolmentOf(key, id)}`,
        [relayOriginHeader]: origin,
        ...headers,
      },
    })
      .on('error', reject)
      .on('response', (reply) => resolve({ status: reply.resume().statusCode }))
      .on('upgrade', (_reply, socket, head) => {
        atFileEnd(() => socket.destroy());
        socket.on('error', () => {}).unshift(head);
        resolve({ status: 101, socket });
      });
  });
}

/** A host that does whatever a test says with each stream after its welcome. `joined` says whether it got one. */
export async function scriptedHost(origin, onStream, { identity = newIdentity(), id = identity.id, prove } = {}) {
  const { socket } = await knock(origin, id);
  const session = performServerHandshake(socket).on('error', () => {});
  const streams = new Map();
  session.on('stream', (stream, headers) => {
    const say = (answer) => {
      stream.respond();
      stream.end(JSON.stringify(answer));
    };
    streams.set(String(stream.id), stream);
    stream.on('error', () => {});
    const path = headers[':path'];
    if (path === hostPaths.proof) return say((prove ?? identity.sign)(proofStatement(origin, headers.challenge)));
    if (path === hostPaths.welcome) session.emit('welcome', true);
    else if (path === hostPaths.abandon) streams.get(headers.stream).destroy(new Error('abandoned'));
    else return onStream(stream, headers);
    say(null);
  });
  const closed = new Promise((resolve) => session.once('close', () => resolve(false)));
  const joined = await Promise.race([
    once(session, 'welcome').then(
      () => true,
      () => false,
    ),
    closed,
  ]);
  // As the system does for a killed process: the connection ends with no word of HTTP/2.
  const die = () => socket.end();
  return { id, identity, joined, closed, session, die, base: `${origin}/h/${id}` };
}
