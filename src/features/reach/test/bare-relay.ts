import { request } from 'node:http';
import { pino } from 'pino';
import { enrolmentKey } from '../../../../test/support/relay.ts';
import { atFileEnd } from '../../../../test/support/service.ts';
import { startRelay } from '../relay-server/relay.ts';

export const MiB = 1024 * 1024;
export const authorization = 'Bearer token';

/** A relay in this process, so that its limits can be lowered. Gives its origin. */
export async function relayWith(limits = {}, options = {}) {
  const log = pino({ level: 'silent' });
  const usual = { host: '127.0.0.1', port: 0, mode: 'carrying', enrolmentKey, proxies: [], log };
  const relay = await startRelay({ ...usual, limits, ...options });
  atFileEnd(relay.stop);
  return relay.origin;
}

export function answering(stream, headers) {
  stream.resume().respond({ 'content-type': 'application/json' });
  stream.end(JSON.stringify(headers));
}

export const call = (host, path = 'link', headers = {}) =>
  fetch(`${host.base}/api/v1/${path}`, { headers: { authorization, ...headers }, redirect: 'manual' });

export function begin(host, path, { headers, ...options } = {}) {
  const begun = request(`${host.base}/api/v1/${path}`, {
    agent: false,
    headers: { authorization, ...headers },
    ...options,
  });
  begun.on('error', () => {}).flushHeaders();
  atFileEnd(() => begun.destroy());
  return begun;
}

/** Writes for as long as the stream takes it, and counts. */
export function flood(stream) {
  const flow = { bytes: 0 };
  const chunk = Buffer.alloc(64 * 1024);
  const write = () => {
    do flow.bytes += chunk.length;
    while (stream.write(chunk));
  };
  stream.on('drain', write);
  write();
  return flow;
}
