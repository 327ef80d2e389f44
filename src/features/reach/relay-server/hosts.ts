import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import type { Logger } from 'pino';
import { isSignedBy } from '../../../platform/address/contract/host-key.ts';
import { hostOffline } from '../../../platform/address/contract/relay.ts';
import {
  enrolmentOf,
  hostPaths,
  proofStatement,
  type RelayMode,
  relayOriginHeader,
  upgradeProtocol,
} from '../../../platform/address/relay-wire.ts';
import { messageOf, Refusal } from '../../../platform/contract/errors.ts';
import { newKey, sameKey } from '../../../platform/system/keys.ts';
import { Host, signatureSchema } from './host.ts';
import type { RelayLimits } from './limits.ts';
import { Allowance, type Visitors } from './visitors.ts';

export const hostIdPattern = '[0-9a-f]{32}';
const connectPath = new RegExp(`^/h/(${hostIdPattern})/connect$`);

interface HostsOptions {
  enrolmentKey: string;
  mode: RelayMode;
  limits: RelayLimits;
  visitors: Visitors;
  log: Logger;
}

/** Who is connected now. This is all that a relay knows, and hosts rebuild it by coming back. */
export class Hosts {
  readonly #joined = new Map<string, Host>();
  readonly #joining = new Set<Host>();
  readonly #joiningPlaces: Allowance;

  constructor(private readonly options: HostsOptions) {
    this.#joiningPlaces = new Allowance(options.limits.joiningPerVisitor);
  }

  get count(): number {
    return this.#joined.size;
  }

  has(id: string): boolean {
    return this.#joined.has(id);
  }

  /** An id that never joined looks the same as one that is away. */
  get(id: string): Host {
    const host = this.#joined.get(id);
    if (!host) throw hostOffline();
    return host;
  }

  closeAll(): void {
    for (const host of [...this.#joined.values(), ...this.#joining]) host.close();
  }

  /** Takes over the socket of a request to upgrade. */
  async admit(request: IncomingMessage, socket: Socket): Promise<void> {
    const { enrolmentKey, visitors } = this.options;
    socket.on('error', () => socket.destroy());
    const id = connectPath.exec(request.url ?? '')?.[1];
    if (!id || request.headers.upgrade !== upgradeProtocol) {
      return refuse(socket, new Refusal('invalid_request', `Only a host may upgrade, to ${upgradeProtocol}.`));
    }
    if (!sameKey(request.headers.authorization ?? '', `Bearer ${enrolmentOf(enrolmentKey, id)}`)) {
      return refuse(socket, new Refusal('unauthorized', 'The enrolment key is wrong.'));
    }
    if (!this.#hasRoomFor(id)) return refuse(socket, new Refusal('service_unavailable', 'This relay is full.'));
    const release = this.#joiningPlaces.take(visitors.addressOf(request));
    if (!release) return refuse(socket, new Refusal('busy', 'Too many hosts are joining from this address.'));

    socket.write(`HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: ${upgradeProtocol}\r\n\r\n`);
    await this.#join(id, socket, String(request.headers[relayOriginHeader])).finally(release);
  }

  #hasRoomFor(id: string): boolean {
    return this.#joined.has(id) || this.#joined.size < this.options.limits.hosts;
  }

  async #join(id: string, socket: Socket, relayOrigin: string): Promise<void> {
    const { limits, mode, visitors, log } = this.options;
    const host: Host = new Host(socket, limits, () => this.#joined.get(id) === host && this.#joined.delete(id));
    this.#joining.add(host);
    try {
      const challenge = newKey();
      const proof = signatureSchema.parse(await host.ask(hostPaths.proof, { challenge }));
      if (!(await isSignedBy(id, proofStatement(relayOrigin, challenge), proof)))
        throw new Error('Its proof is false.');
      if (socket.destroyed || !this.#hasRoomFor(id)) throw new Error('It left, or the relay filled up.');
      // Only now may it displace a connection under the same id, such as its own from before a network change.
      this.#joined.get(id)?.close();
      this.#joined.set(id, host);
      visitors.exempt(socket);
      await host.ask(hostPaths.welcome, { mode });
    } catch (error) {
      host.close();
      log.warn({ host: id, cause: messageOf(error) }, 'a host failed to join');
    } finally {
      this.#joining.delete(host);
    }
  }
}

function refuse(socket: Socket, { status, body }: Refusal): void {
  const json = JSON.stringify(body);
  const headers = `Connection: close\r\nContent-Type: application/json\r\nContent-Length: ${Buffer.byteLength(json)}`;
  socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${json}`, () => socket.destroy());
}
