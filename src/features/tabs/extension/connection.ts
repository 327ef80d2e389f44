import pLimit from 'p-limit';
import { type Handlers, Peer } from '../../../platform/contract/peer.ts';
import { plainCode } from '../contract/tabs.ts';
import type { BrowserCalls, ServiceCalls } from '../contract/wire.ts';
import { type Credentials, dial } from './handshake.ts';
import {
  type ConnectionStatus,
  defaultAddress,
  type PairingOutcome,
  type PairingRequest,
  serviceOrigin,
} from './pairing.ts';

/** Under the 30 s of quiet after which the browser stops a worker. */
const PING_MILLISECONDS = 20_000;
const RETRY_MILLISECONDS = { first: 250, longest: 3000 };

export type ServicePeer = Peer<ServiceCalls, BrowserCalls>;

/** Keeps this browser connected to its service. */
export class Connection {
  /** Absent while the service is away. */
  peer: ServicePeer | undefined;
  readonly #handlers: Handlers<BrowserCalls>;
  readonly #onConnected: (peer: ServicePeer, address: string) => void;
  readonly #inTurn = pLimit(1);
  #hangUp = (): void => {};
  #retry: ReturnType<typeof setTimeout> | undefined;
  #pause = RETRY_MILLISECONDS.first;

  constructor(handlers: Handlers<BrowserCalls>, onConnected: (peer: ServicePeer, address: string) => void) {
    this.#handlers = handlers;
    this.#onConnected = onConnected;
  }

  /** Connects unless it is connected. Safe to call at any time. */
  keepUp(): Promise<PairingOutcome> {
    return this.#inTurn(() => this.#connect());
  }

  change(request: PairingRequest): Promise<PairingOutcome> {
    return this.#inTurn(async () => {
      if (request.type === 'unpair') return this.#use(undefined);
      const address = serviceOrigin(request.address);
      if (!address) return 'bad-address';
      if (request.type === 'move') {
        const credentials = await saved();
        return this.#use(credentials && { ...credentials, address });
      }
      const dialled = await dial({ address, secret: plainCode(request.code), name: request.name });
      if (typeof dialled === 'string') return dialled;
      dialled.socket.close();
      return this.#use({ address, browserId: dialled.welcome.browserId, secret: dialled.welcome.key as string });
    });
  }

  async #use(credentials: Credentials | undefined): Promise<PairingOutcome> {
    await chrome.storage.local.set({ credentials: credentials ?? null });
    this.#hangUp();
    return this.#connect();
  }

  async #connect(): Promise<PairingOutcome> {
    if (this.peer) return 'connected';
    clearTimeout(this.#retry);
    const credentials = await saved();
    if (!credentials) return report('unpaired', defaultAddress);
    const dialled = await dial(credentials);
    if (typeof dialled === 'string') {
      this.#retryLater();
      return report(dialled, credentials.address);
    }
    this.#pause = RETRY_MILLISECONDS.first;
    this.#onConnected(this.#serve(dialled.socket), credentials.address);
    return report('connected', credentials.address);
  }

  #serve(socket: WebSocket): ServicePeer {
    const peer: ServicePeer = new Peer((text) => socket.send(text), this.#handlers);
    const lost = (): void => {
      if (this.peer !== peer) return;
      this.#hangUp();
      this.#retryLater();
    };
    const pings = setInterval(
      () => peer.request('ping', {}, AbortSignal.timeout(PING_MILLISECONDS)).catch(lost),
      PING_MILLISECONDS,
    );
    socket.onmessage = ({ data }) => peer.receive(data);
    socket.onclose = lost;
    this.#hangUp = () => {
      this.peer = undefined;
      clearInterval(pings);
      peer.close();
      socket.close();
    };
    this.peer = peer;
    return peer;
  }

  #retryLater(): void {
    this.#retry = setTimeout(() => this.keepUp(), this.#pause);
    this.#pause = Math.min(this.#pause * 2, RETRY_MILLISECONDS.longest);
  }
}

async function saved(): Promise<Credentials | undefined> {
  return (await chrome.storage.local.get<{ credentials?: Credentials }>('credentials')).credentials;
}

async function report(state: ConnectionStatus['state'], address: string): Promise<PairingOutcome> {
  await chrome.storage.session.set({ connection: { state, address } satisfies ConnectionStatus });
  return state;
}
