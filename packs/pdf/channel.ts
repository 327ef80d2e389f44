import type { Writable } from 'node:stream';
import { isProblem, type JobMessage } from './job.ts';

// A sandbox passes on only the standard streams. Each message is a line of JSON, and the new PDF follows its line.

const LONGEST_LINE = 2 ** 20;

export function writeMessage(stream: Writable, message: JobMessage): void {
  if ('outcome' in message) {
    const { pages, bytes } = message.outcome;
    stream.write(`${JSON.stringify({ pages, length: bytes.length })}\n`);
    stream.write(bytes);
  } else stream.write(`${JSON.stringify(message)}\n`);
}

/** Throws at anything that is not a message, since the writer has read a stranger's file. */
export async function* readMessages(stream: AsyncIterable<Buffer>, mostBytes: number): AsyncGenerator<JobMessage> {
  let unread: Buffer = Buffer.alloc(0);
  let pdf: { pages: number; bytes: Buffer; filled: number } | undefined;
  for await (const chunk of stream) {
    unread = unread.length > 0 ? Buffer.concat([unread, chunk]) : chunk;
    for (let end = unread.indexOf('\n'); !pdf && end >= 0; end = unread.indexOf('\n')) {
      const { fraction, problem, detail, pages, length } = JSON.parse(unread.toString('utf8', 0, end));
      unread = unread.subarray(end + 1);
      if (typeof fraction === 'number') yield { fraction };
      else if (isProblem(problem)) yield { problem, detail: String(detail) };
      else if (Number.isInteger(pages) && length <= mostBytes) pdf = { pages, bytes: Buffer.alloc(length), filled: 0 };
      else throw new Error('The job sent something that is not a message.');
    }
    if (pdf) {
      pdf.filled += unread.copy(pdf.bytes, pdf.filled);
      unread = Buffer.alloc(0);
      if (pdf.filled === pdf.bytes.length) return yield { outcome: { pages: pdf.pages, bytes: pdf.bytes } };
    }
    if (unread.length > LONGEST_LINE) throw new Error('The job sent a message that is too long.');
  }
}
