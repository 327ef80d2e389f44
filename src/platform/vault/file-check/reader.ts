/** No pattern that is searched for matches more than this. */
const LONGEST_MATCH = 64;

/** Reads a stream of bytes forwards, as text with one character for each byte. */
export class Reader {
  #ahead = '';

  constructor(private readonly chunks: AsyncIterator<Buffer>) {}

  /** What comes next, which is at least `least` bytes unless the stream ends first. */
  async peek(least = 1): Promise<string> {
    while (this.#ahead.length < least) {
      const { done, value } = await this.chunks.next();
      if (done) break;
      this.#ahead += value.toString('latin1');
    }
    return this.#ahead;
  }

  skip(length: number): void {
    this.#ahead = this.#ahead.slice(length);
  }

  async take(length: number): Promise<Buffer> {
    const text = (await this.peek(length)).slice(0, length);
    this.skip(length);
    return Buffer.from(text, 'latin1');
  }

  /** Moves to the start of the next match, or to the end of the stream if there is none. */
  async seek(pattern: RegExp): Promise<RegExpExecArray | undefined> {
    for (;;) {
      const ahead = await this.peek(2 * LONGEST_MATCH);
      const isLast = ahead.length < 2 * LONGEST_MATCH;
      // A match nearer the end may be cut short, or hide an earlier one that is.
      const settled = isLast ? ahead.length : ahead.length - LONGEST_MATCH;
      const match = pattern.exec(ahead);
      const found = match && match.index < settled ? match : undefined;
      this.skip(found?.index ?? settled);
      if (found || isLast) return found;
    }
  }
}
