import type { Socket as Datagrams } from 'node:dgram';
import type { LookupAddress } from 'node:dns';
import type { Server, Socket } from 'node:net';
import { pipeline } from 'node:stream';
import ipaddr from 'ipaddr.js';
import { allowedAddresses, connectTo } from './destinations.ts';
import type { NetworkRules } from './policy.ts';
import { Resolver } from './resolver.ts';
import { intendedPort } from './tcp-table.ts';

const MOST_CONNECTIONS = 256;
const MOST_BLOCKED = 20;

/** The only way out of a network namespace. It carries the TCP connections that the rules allow, and opens none. */
export class Gateway {
  readonly #resolver: Resolver;
  readonly #listeners: (Server | Datagrams)[] = [];
  readonly #connections = new Set<Socket>();
  readonly #blocked = new Set<string>();
  #isClosed = false;

  constructor(private readonly rules: NetworkRules) {
    this.#resolver = new Resolver(rules);
  }

  answerNames(socket: Datagrams): void {
    this.#keep(socket);
    this.#resolver.serve(socket);
  }

  /** `redirectedIn` is a process inside, for the listener that takes the connections to all other ports. */
  accept(listener: Server, redirectedIn?: number): void {
    this.#keep(listener);
    listener.on('connection', (socket) => {
      socket.allowHalfOpen = true;
      socket.setNoDelay().on('error', () => {});
      this.#connections.add(socket.once('close', () => this.#connections.delete(socket)));
      this.#carry(socket, redirectedIn).catch(() => socket.destroyed || socket.resetAndDestroy());
    });
  }

  takeBlocked(): string[] {
    const blocked = [...this.#blocked];
    this.#blocked.clear();
    return blocked;
  }

  close(): void {
    this.#isClosed = true;
    for (const listener of this.#listeners.splice(0)) listener.close();
    for (const socket of this.#connections) socket.destroy();
  }

  #keep(listener: Server | Datagrams): void {
    this.#listeners.push(listener.on('error', () => {}));
    if (this.#isClosed) this.close();
  }

  async #carry(socket: Socket, redirectedIn: number | undefined): Promise<void> {
    if (this.#connections.size > MOST_CONNECTIONS) throw new Error('Too many connections.');
    const address = ipaddr.process(socket.localAddress as string).toString();
    const port = redirectedIn ? await intendedPort(redirectedIn, socket.remotePort as number) : socket.localPort;
    const onward = await connectTo(await this.#admit(address, port as number), port as number);
    pipeline(socket, onward, socket, () => {});
  }

  /** A connection shows only an address, so it is judged by the names that led to it, and then by itself. */
  async #admit(address: string, port: number): Promise<LookupAddress[]> {
    const hostnames = [...this.#resolver.namesOf(address), address.includes(':') ? `[${address}]` : address];
    for (const hostname of hostnames) {
      const allowed = await allowedAddresses(this.rules, hostname, port);
      const isAsked = (each: LookupAddress): number => Number(each.address === address);
      if (allowed.length > 0) return allowed.toSorted((a, b) => isAsked(b) - isAsked(a));
    }
    if (this.#blocked.size < MOST_BLOCKED) this.#blocked.add(`${hostnames[0]}:${port}`);
    throw new Error('The rules do not allow it.');
  }
}
