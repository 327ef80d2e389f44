import type { Readable } from 'node:stream';

const NEWLINE = 10;
const EDGE_BYTES = 4096;
const DISCARDED_BYTES_PER_MILLISECOND = 100_000;
const BURST_MILLISECONDS = 100;

export interface LineHandlers {
  maxBytes: number;
  /** Returns how many milliseconds of reading the line should cost its sender: none if it was asked for. */
  onLine(line: string): number;
  /** Gets only the two ends of a line that was over the limit. */
  onOverlong(head: string, tail: string): void;
}

/** Splits a stream into lines in bounded memory, and slows a flood so that it cannot starve the service. */
export function readLines(stream: Readable, { maxBytes, onLine, onOverlong }: LineHandlers): void {
  let parts: Buffer[] = [];
  let size = 0;
  let head: string | undefined;
  let paidUntil = 0;

  function keep(part: Buffer): number {
    parts.push(part);
    size += part.length;
    if (size <= maxBytes) return 0;
    head ??= Buffer.concat(parts, Math.min(size, EDGE_BYTES)).toString();
    parts = [Buffer.concat(parts.slice(-2)).subarray(-EDGE_BYTES)];
    return part.length / DISCARDED_BYTES_PER_MILLISECOND;
  }

  function endLine(): number {
    const [text, overlongHead] = [Buffer.concat(parts).toString(), head];
    [parts, size, head] = [[], 0, undefined];
    if (overlongHead === undefined) return onLine(text);
    onOverlong(overlongHead, text);
    return 0;
  }

  stream.on('data', (chunk: Buffer) => {
    let cost = 0;
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; start = end + 1, end = chunk.indexOf(NEWLINE, start)) {
      const isWhole = size === 0 && end - start <= maxBytes;
      cost += isWhole ? onLine(chunk.toString('utf8', start, end)) : keep(chunk.subarray(start, end)) + endLine();
    }
    if (start < chunk.length) cost += keep(chunk.subarray(start));
    if (cost === 0) return;
    const now = performance.now();
    paidUntil = Math.max(paidUntil, now) + cost;
    if (paidUntil - now > BURST_MILLISECONDS) {
      stream.pause();
      setTimeout(() => stream.resume(), paidUntil - now).unref();
    }
  });
  stream.on('end', () => size > 0 && endLine());
}
