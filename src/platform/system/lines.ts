import type { Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';

const NEWLINE = 10;
const EDGE_CHARACTERS = 4096;
const DISCARDED_BYTES_PER_MILLISECOND = 100_000;
const BURST_MILLISECONDS = 100;

export interface LineHandlers {
  maxBytes: number;
  /**
   * Returns how many milliseconds of reading the line should cost its sender: none if it was asked for. While a promise
   * of that is pending, nothing more is read.
   */
  onLine(line: string): number | Promise<number>;
  /** Gets only the two ends of a line that was over the limit. */
  onOverlong(head: string, tail: string): void;
}

/**
 * Splits a stream into lines in bounded memory, and slows a flood so that it cannot starve the service. Returns a way to
 * wait for the line that is being handled.
 */
export function readLines(stream: Readable, { maxBytes, onLine, onOverlong }: LineHandlers): () => Promise<void> {
  // A long line is decoded as it arrives, since all of it at once would be a long step.
  const decoder = new StringDecoder();
  let text = '';
  let size = 0;
  let head: string | undefined;
  let paidUntil = 0;
  let handling = Promise.resolve();

  function keep(part: Buffer): number {
    text += decoder.write(part);
    size += part.length;
    if (size <= maxBytes) return 0;
    head ??= text.slice(0, EDGE_CHARACTERS);
    text = text.slice(-EDGE_CHARACTERS);
    return part.length / DISCARDED_BYTES_PER_MILLISECOND;
  }

  function endLine(): number | Promise<number> {
    const [line, overlongHead] = [text + decoder.end(), head];
    [text, size, head] = ['', 0, undefined];
    if (overlongHead === undefined) return onLine(line);
    onOverlong(overlongHead, line);
    return 0;
  }

  function charge(cost: number): void {
    const now = performance.now();
    paidUntil = Math.max(paidUntil, now) + cost;
    if (paidUntil - now <= BURST_MILLISECONDS) return void stream.resume();
    stream.pause();
    setTimeout(() => stream.resume(), paidUntil - now).unref();
  }

  stream.on('data', (chunk: Buffer) => {
    let cost = 0;
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; start = end + 1, end = chunk.indexOf(NEWLINE, start)) {
      const isWhole = size === 0 && end - start <= maxBytes;
      if (!isWhole) cost += keep(chunk.subarray(start, end));
      const ofLine = isWhole ? onLine(chunk.toString('utf8', start, end)) : endLine();
      if (typeof ofLine === 'number') cost += ofLine;
      else {
        handling = ofLine.then((more) => charge(cost + more));
        return stream.pause().unshift(chunk.subarray(end + 1));
      }
    }
    if (start < chunk.length) cost += keep(chunk.subarray(start));
    if (cost > 0) charge(cost);
  });
  stream.on('end', () => {
    if (size > 0) handling = Promise.all([handling, endLine()]).then(() => {});
  });
  return () => handling;
}
