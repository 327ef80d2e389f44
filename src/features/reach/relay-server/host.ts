import type { OutgoingHttpHeaders } from 'node:http';
import { type ClientHttp2Session, type ClientHttp2Stream, connect } from 'node:http2';
import type { Socket } from 'node:net';
import { z } from 'zod';
import { hostOffline, type SignedAddress } from '../../../platform/address/contract/relay.ts';
import {
  CONNECTION_WINDOW_BYTES,
  hostPaths,
  SILENCE_SECONDS,
  sessionOptions,
} from '../../../platform/address/relay-wire.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { RelayLimits } from './limits.ts';
import { Allowance } from './visitors.ts';

export const signatureSchema = z.object({ publicKey: z.base64(), signature: z.base64() });
const addressSchema = signatureSchema.extend({ origin: z.url({ protocol: /^https$/ }) });

/** The relay's end of one host's connection. Nothing that comes out of it is trusted. */
export class Host {
  readonly #session: ClientHttp2Session;
  readonly #visitors: Allowance;
  #carrying = 0;
  #address: Promise<SignedAddress> | undefined;

  constructor(
    private readonly socket: Socket,
    private readonly limits: RelayLimits,
    onClose: () => void,
  ) {
    this.#visitors = new Allowance(limits.carriedPerVisitor);
    this.#session = connect('http://host', { ...sessionOptions, createConnection: () => socket });
    const silence = setTimeout(() => this.close(), SILENCE_SECONDS * 1000);
    this.#session
      .once('connect', () => this.#session.destroyed || this.#session.setLocalWindowSize(CONNECTION_WINDOW_BYTES))
      .on('ping', () => silence.refresh())
      .on('error', () => this.close())
      .on('goaway', () => this.close());
    // An HTTP server's sockets stay half open, and HTTP/2 takes no notice of that.
    socket.once('end', () => this.close());
    socket.once('close', () => {
      clearTimeout(silence);
      onClose();
    });
  }

  close(): void {
    this.#session.destroy();
    this.socket.destroy();
  }

  /** One small question. A host that answers late, or at length, loses its connection. */
  async ask(path: string, headers: OutgoingHttpHeaders = {}): Promise<unknown> {
    const deadline = setTimeout(() => this.close(), this.limits.answerSeconds * 1000);
    try {
      let answer = '';
      for await (const text of this.#session.request({ ...headers, ':path': path }).setEncoding('utf8')) {
        answer += text;
        if (answer.length > this.limits.answerBytes) throw new Error('Its answer was too long.');
      }
      return JSON.parse(answer);
    } catch (error) {
      this.close();
      throw error;
    } finally {
      clearTimeout(deadline);
    }
  }

  /** However many guests ask at once, the host is asked once. */
  address(): Promise<SignedAddress> {
    this.#address ??= this.ask(hostPaths.address)
      .then((answer) => addressSchema.parse(answer))
      .catch(() => Promise.reject(hostOffline()))
      .finally(() => {
        this.#address = undefined;
      });
    return this.#address;
  }

  /** Opens a stream for a guest's request. */
  open(visitor: string, headers: OutgoingHttpHeaders, hasBody: boolean): ClientHttp2Stream {
    if (this.#session.destroyed || this.#session.closed) throw hostOffline();
    const release = this.#carrying < this.limits.carriedPerHost && this.#visitors.take(visitor);
    if (!release) throw new Refusal('busy', 'Too many requests are open for this link.', { retryAfterSeconds: 5 });
    try {
      const stream = this.#session.request(headers, { endStream: !hasBody });
      this.#carrying++;
      // A failure also closes the stream, which is where it is dealt with.
      stream.on('error', () => {});
      return stream.once('close', () => {
        this.#carrying--;
        release();
      });
    } catch (error) {
      release();
      throw error;
    }
  }

  /**
   * Has the host reset a stream. An HTTP/2 server hangs up on a client that resets many itself,
   * so a guest could otherwise take a host offline by leaving often enough.
   */
  abandon(stream: ClientHttp2Stream): void {
    stream.unpipe().resume();
    if (stream.closed || stream.destroyed || this.#session.destroyed || this.#session.closed) return;
    this.#session
      .request({ ':path': hostPaths.abandon, stream: stream.id })
      .on('error', () => {})
      .resume();
  }
}
