import type { WebSocket } from 'ws';
import { Refusal } from '../../platform/contract/errors.ts';
import { type Handlers, Peer } from '../../platform/contract/peer.ts';
import { holdUntil } from '../../platform/hold.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Browsers } from './browsers.ts';
import { tabLimits } from './contract/tabs.ts';
import { type BrowserCalls, closeCodes, type ServiceCalls } from './contract/wire.ts';
import { admit } from './handshake.ts';

/** Three missed pings. */
const SILENCE_MILLISECONDS = 65_000;

export type BrowserPeer = Peer<BrowserCalls, ServiceCalls>;

interface Connection {
  socket: WebSocket;
  peer: BrowserPeer;
  connectedAt: number;
}

/** One connection for each browser that is running. Every coming and going is announced as `tabs`. */
export class Connections {
  readonly #platform: Platform;
  readonly #browsers: Browsers;
  readonly #handlersFor: (browserId: string) => Handlers<ServiceCalls>;
  readonly #open = new Map<string, Connection>();

  constructor(platform: Platform, browsers: Browsers, handlersFor: (browserId: string) => Handlers<ServiceCalls>) {
    this.#platform = platform;
    this.#browsers = browsers;
    this.#handlersFor = handlersFor;
  }

  accept(socket: WebSocket): void {
    this.#serve(socket).catch(() => socket.close(closeCodes.rejected));
  }

  get(browserId: string): Omit<Connection, 'socket'> | undefined {
    return this.#open.get(browserId);
  }

  /** Waits a little for a browser that is away, as each is just after a restart. Never gives another in its place. */
  async reach(browserId: string, signal?: AbortSignal): Promise<BrowserPeer> {
    const deadline = Date.now() + tabLimits.reconnectSeconds * 1000;
    while (!this.#open.has(browserId) && Date.now() < deadline && !signal?.aborted) {
      await holdUntil((wake) => this.#platform.changes.on('tabs', wake), deadline - Date.now(), signal);
    }
    const peer = this.#open.get(browserId)?.peer;
    if (peer) return peer;
    const { name } = this.#browsers.get(browserId);
    throw new Refusal('tool_unavailable', `The browser "${name}" is not connected. Its owner can start it.`);
  }

  drop(browserId: string, code: number = closeCodes.rejected): void {
    const connection = this.#open.get(browserId);
    this.#open.delete(browserId);
    connection?.peer.close();
    connection?.socket.close(code);
    this.#platform.changes.emit('tabs');
  }

  close(): void {
    for (const { socket } of this.#open.values()) socket.terminate();
  }

  async #serve(socket: WebSocket): Promise<void> {
    const welcome = await admit(socket, this.#browsers);
    if (socket.readyState !== socket.OPEN) return;
    const { browserId } = welcome;
    const peer: BrowserPeer = new Peer((text) => socket.send(text), this.#handlersFor(browserId));
    const silence = setTimeout(() => socket.terminate(), SILENCE_MILLISECONDS).unref();
    socket.on('message', (data) => {
      silence.refresh();
      try {
        peer.receive(String(data));
      } catch {
        socket.terminate();
      }
    });
    socket.on('close', () => {
      clearTimeout(silence);
      if (this.#open.get(browserId)?.socket === socket) this.drop(browserId);
    });
    socket.send(JSON.stringify(welcome));
    this.drop(browserId, closeCodes.replaced);
    this.#open.set(browserId, { socket, peer, connectedAt: Date.now() });
    this.#platform.changes.emit('tabs');
  }
}
