import { createSocket, type Socket as Datagrams } from 'node:dgram';
import { getServers } from 'node:dns';
import { once } from 'node:events';
import { type Answer, decode, encode, RECURSION_AVAILABLE, RECURSION_DESIRED } from 'dns-packet';
import { LRUCache } from 'lru-cache';
import { allowedAddresses, mayLookUp } from './destinations.ts';
import type { NetworkRules } from './policy.ts';

const [SERVER_FAILURE, NO_SUCH_NAME] = [2, 3];
const MOST_ADDRESSES = 4096;
const MOST_NAMES = 16;
const MOST_QUERIES = 64;
/** More would not fit in a plain reply. */
const MOST_ANSWERS = 3;
const FORWARD_MILLISECONDS = 5000;

/** The name server of a network namespace. It remembers which names led to which address. */
export class Resolver {
  readonly #names = new LRUCache<string, string[]>({ max: MOST_ADDRESSES });
  #standIns = 0;
  #queries = 0;

  constructor(private readonly rules: NetworkRules) {}

  /** The latest first. */
  namesOf(address: string): string[] {
    // The hosts file inside answers for this name, and localhost may be either address.
    const own = address === '127.0.0.1' || address === '::1' ? ['localhost'] : [];
    return [...(this.#names.get(address) ?? []), ...own];
  }

  serve(socket: Datagrams): void {
    socket.on('message', async (query, { port, address }) => {
      try {
        if (++this.#queries <= MOST_QUERIES) socket.send(await this.#reply(query), port, address);
      } catch {
        // Like any name server, it drops what it cannot read or answer.
      } finally {
        this.#queries--;
      }
    });
  }

  async #reply(query: Buffer): Promise<Buffer> {
    const { id, questions = [] } = decode(query);
    const [{ name, type }] = questions as [(typeof questions)[number]];
    const hostname = name.toLowerCase();
    const reply = (answers: Answer[], code = 0): Buffer =>
      encode({ id, type: 'response', flags: RECURSION_DESIRED | RECURSION_AVAILABLE | code, questions, answers });
    if (type !== 'A' && type !== 'AAAA') {
      // A reverse look-up would list the computers on the local network.
      const isForwarded = type !== 'PTR' && questions.length === 1 && mayLookUp(this.rules, hostname);
      return isForwarded ? forward(encode({ id, type: 'query', flags: RECURSION_DESIRED, questions })) : reply([]);
    }
    try {
      const addresses = await this.#addressesOf(hostname, type === 'A' ? 4 : 6);
      for (const address of addresses) this.#remember(address, hostname);
      return reply(addresses.map((data) => ({ type, name, data, ttl: 30 })));
    } catch (error) {
      return reply([], (error as NodeJS.ErrnoException).code === 'ENOTFOUND' ? NO_SUCH_NAME : SERVER_FAILURE);
    }
  }

  async #addressesOf(hostname: string, wanted: 4 | 6): Promise<string[]> {
    const allowed = await allowedAddresses(this.rules, hostname);
    // A made-up address gives nothing away, and the connection to it tells the owner which port was wanted.
    if (allowed.length === 0) return wanted === 4 ? [`198.19.255.${this.#standIns++ % 255}`] : [];
    // Inside, every connection is accepted, so a program would never fall back from one family to the other.
    const family = allowed.some((each) => each.family === 4) ? 4 : 6;
    const offered = family === wanted ? allowed.filter((each) => each.family === family) : [];
    return offered.slice(0, MOST_ANSWERS).map(({ address }) => address);
  }

  #remember(address: string, hostname: string): void {
    const others = (this.#names.get(address) ?? []).filter((name) => name !== hostname);
    this.#names.set(address, [hostname, ...others].slice(0, MOST_NAMES));
  }
}

/** Records other than addresses, such as the SRV and TXT of a database cluster, come from this computer's name server. */
async function forward(query: Buffer): Promise<Buffer> {
  const [server = '127.0.0.1'] = getServers();
  const socket = createSocket(server.includes(':') ? 'udp6' : 'udp4');
  try {
    socket.connect(53, server, () => socket.send(query));
    return (await once(socket, 'message', { signal: AbortSignal.timeout(FORWARD_MILLISECONDS) }))[0];
  } finally {
    socket.close();
  }
}
