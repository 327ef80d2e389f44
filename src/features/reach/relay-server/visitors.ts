import type { IncomingMessage, Server } from 'node:http';
import type { Socket } from 'node:net';
import proxyAddr from '@fastify/proxy-addr';
import ipaddr from 'ipaddr.js';
import { messageOf } from '../../../platform/contract/errors.ts';
import type { RelayLimits } from './limits.ts';

/** Counts what each visitor has open, up to a limit. */
export class Allowance {
  readonly #open = new Map<string, number>();

  constructor(private readonly limit: number) {}

  /** Gives the function that hands the place back, which is safe to repeat, or nothing if none is left. */
  take(address: string): (() => void) | undefined {
    const visitor = networkOf(address);
    const open = this.#open.get(visitor) ?? 0;
    if (open >= this.limit) return undefined;
    this.#open.set(visitor, open + 1);
    let held = true;
    return () => {
      if (!held) return;
      held = false;
      const left = (this.#open.get(visitor) ?? 1) - 1;
      if (left > 0) this.#open.set(visitor, left);
      else this.#open.delete(visitor);
    };
  }
}

/** One IPv6 subscriber holds a whole /64. */
function networkOf(address: string): string {
  if (!address.includes(':') || !ipaddr.isValid(address)) return address;
  const parsed = ipaddr.process(address);
  return parsed instanceof ipaddr.IPv6 ? parsed.parts.slice(0, 4).join(':') : parsed.toString();
}

export interface Visitors {
  /** `X-Forwarded-For` counts only as far as the configured proxies vouch for it. */
  addressOf(request: IncomingMessage): string;
  /** Stops counting a connection against its visitor. */
  exempt(socket: Socket): void;
}

/** Bounds what anyone can hold open on the server. `proxies` are addresses or CIDR ranges. */
export function watchVisitors(server: Server, proxies: string[], limits: RelayLimits): Visitors {
  const isProxy = compileProxies(proxies);
  const connections = new Allowance(limits.connectionsPerVisitor);
  const places = new WeakMap<Socket, () => void>();

  server.headersTimeout = limits.headerSeconds * 1000;
  server.on('connection', (socket) => {
    const address = socket.remoteAddress ?? '';
    if (isProxy(address, 0)) return;
    const release = connections.take(address);
    if (!release) return void socket.destroy();
    places.set(socket, release);
    socket.once('close', release);
  });
  server.on('request', (request, response) => {
    response.once('finish', () => {
      if (request.complete) return;
      request.unpipe().resume();
      setTimeout(() => request.complete || request.socket.destroy(), limits.lingerSeconds * 1000).unref();
    });
  });

  return {
    addressOf: (request) => proxyAddr(request, isProxy) ?? '',
    exempt: (socket) => places.get(socket)?.(),
  };
}

function compileProxies(proxies: string[]): (address: string, hop: number) => boolean {
  try {
    return proxyAddr.compile(proxies);
  } catch (error) {
    throw new Error(`A trusted proxy is an IP address or a range such as 10.0.0.0/24 (${messageOf(error)}).`);
  }
}
