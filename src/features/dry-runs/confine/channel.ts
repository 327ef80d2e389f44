import { Duplex, type Readable, type Writable } from 'node:stream';
import { readLines } from '../../../platform/system/lines.ts';

/** One line on the wire: a message, or for one stream some bytes, their receipt, its end or its loss. */
type Frame<Message> = { message: Message } | { stream: string; data?: string; is?: 'taken' | 'ended' | 'lost' };

const CHUNK_BYTES = 256 * 1024;
const LINE_BYTES = 16 * 1024 * 1024;

/**
 * Messages and byte streams over one pair of pipes, which is all that leads into the confinement.
 * A stream has one chunk under way at a time, so a slow reader holds up only its own writer.
 */
export class Channel<Sent, Received> {
  readonly #output: Writable;
  readonly #streams = new Map<string, Substream>();

  /** A peer that breaks the format has its input destroyed. */
  constructor(input: Readable, output: Writable, onMessage: (message: Received) => void) {
    this.#output = output.on('error', () => {});
    readLines(input, {
      maxBytes: LINE_BYTES,
      onOverlong: () => void input.destroy(),
      onLine: (line) => {
        if (input.destroyed) return 0;
        try {
          const frame: Frame<Received> = JSON.parse(line);
          if ('message' in frame) onMessage(frame.message);
          else this.#streams.get(frame.stream)?.receive(frame);
        } catch {
          input.destroy();
        }
        return 0;
      },
    });
    input.once('close', () => {
      for (const substream of this.#streams.values()) substream.receive({ is: 'lost' });
    });
  }

  send(message: Sent): void {
    this.#write({ message });
  }

  /** Both sides open it under the same name, before the first bytes. */
  stream(name: string): Duplex {
    const substream = new Substream((part) => this.#write({ stream: name, ...part }));
    this.#streams.set(name, substream);
    return substream.on('error', () => {}).once('close', () => this.#streams.delete(name));
  }

  #write(frame: Frame<Sent>): void {
    this.#output.write(`${JSON.stringify(frame)}\n`);
  }
}

type Part = Omit<Extract<Frame<never>, { stream: string }>, 'stream'>;

class Substream extends Duplex {
  #onTaken: (() => void) | undefined;
  #owesReceipt = false;
  #hasPeerEnded = false;

  constructor(private readonly tell: (part: Part) => void) {
    super();
  }

  receive({ data, is }: Part): void {
    if (data !== undefined) {
      if (this.#owesReceipt) throw new Error('Bytes came before the receipt for the last.');
      this.#owesReceipt = true;
      if (this.push(Buffer.from(data, 'base64'))) this._read();
    } else if (is === 'taken') {
      const next = this.#onTaken;
      this.#onTaken = undefined;
      next?.();
    } else if (is === 'ended') {
      this.#hasPeerEnded = true;
      this.push(null);
    } else if (this.#hasPeerEnded && !this.readableEnded) {
      // What came before the peer left is still to be read.
      this.once('end', () => this.destroy());
    } else {
      this.destroy();
    }
  }

  override _read(): void {
    if (this.#owesReceipt) this.tell({ is: 'taken' });
    this.#owesReceipt = false;
  }

  override _write(chunk: Buffer, encoding: string, done: () => void): void {
    const rest = chunk.subarray(CHUNK_BYTES);
    this.#onTaken = rest.length > 0 ? () => this._write(rest, encoding, done) : done;
    this.tell({ data: chunk.toString('base64', 0, CHUNK_BYTES) });
  }

  override _final(done: () => void): void {
    this.tell({ is: 'ended' });
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.tell({ is: 'lost' });
    done(error);
  }
}
