import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { limits } from '../../../platform/contract/limits.ts';
import { readLines } from '../../../platform/system/lines.ts';
import { STEP_CHARACTERS } from '../../../platform/system/parse-in-steps.ts';
import { atOnce, inSlices, type Steps } from '../../../platform/system/slices.ts';
import { serverLimits } from '../contract/servers.ts';
import type { ServerLog } from '../server-log.ts';
import { parseExactResult } from './exact-result.ts';
import { faultReply } from './faults.ts';
import type { ServerProcess } from './process.ts';

/** What unasked output costs its sender, in milliseconds of reading. */
const cost = { line: 0.02, character: 0.00002, notification: 0.2 };

const messageStart = /\{\s*"(jsonrpc|result|method|id)"\s*:/;
const leadingId = /^\s*\{\s*(?:"jsonrpc"\s*:\s*"2\.0"\s*,\s*)?"id"\s*:\s*(\d+)\s*,/;
const trailingId = /,\s*"id"\s*:\s*(\d+)\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$/;

/**
 * The SDK's own stdio transport ends only the direct child, drops stray lines unseen, and closes
 * for every caller at one oversized message. This one also sends a turn's requests in one write.
 */
export class StdioTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: () => void;
  /** Why the process ended, once it has. */
  closeReason: string | undefined;
  readonly #process: ServerProcess;
  readonly #ended: Promise<void>;
  readonly #handled: () => Promise<void>;
  #outgoing = '';
  #repliesDue = 0;

  constructor(
    started: ServerProcess,
    private readonly log: ServerLog,
  ) {
    this.#process = started;
    const { stdout, stderr } = this.#process.child;
    this.#handled = readLines(stdout, {
      maxBytes: limits.resultBytes,
      onLine: (line) => (line.length > STEP_CHARACTERS ? inSlices : atOnce)(this.#receive(line)),
      onOverlong: (head, tail) => this.#refuseOverlong(head, tail),
    });
    readLines(stderr, {
      maxBytes: 4 * serverLimits.logLineLength,
      onLine: (line) => this.#note('stderr', line),
      onOverlong: (head) => this.#note('stderr', head),
    });
    // A server that has closed its output can never answer again.
    stdout.once('end', () => this.#process.stop());
    this.#ended = this.#watch(Date.now());
  }

  async start(): Promise<void> {
    if (this.closeReason) throw new Error(this.closeReason);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const line = `${JSON.stringify(message)}\n`;
    if (this.#outgoing === '') process.nextTick(() => this.#flush());
    this.#outgoing += line;
    if ('method' in message && 'id' in message) this.#repliesDue++;
  }

  async close(): Promise<void> {
    this.#flush();
    await Promise.all([this.#process.stop(), Promise.race([this.#ended, sleep(3000, undefined, { ref: false })])]);
  }

  #flush(): void {
    if (this.#outgoing) this.#process.child.stdin.write(this.#outgoing);
    this.#outgoing = '';
  }

  async #watch(startedAt: number): Promise<void> {
    const { stdout, stderr } = this.#process.child;
    const ending = await this.#process.ended;
    void this.#process.stop();
    // Its last output may still be in the pipes, which a child of its own can hold open.
    await Promise.race([Promise.allSettled([finished(stdout), finished(stderr)]), sleep(200)]);
    await this.#handled();
    stdout.destroy();
    stderr.destroy();
    const lastWords = this.log.lastWords(Math.max(startedAt, Date.now() - 5000));
    this.closeReason = lastWords ? `${ending} It last said: ${lastWords}` : ending;
    this.onclose?.();
  }

  *#receive(line: string): Steps<number> {
    // Text printed without a line break ends up in front of the next message.
    const start = line.startsWith('{') ? 0 : line.search(messageStart);
    const message = start === -1 ? undefined : yield* parseMessage(line.slice(start));
    if (!message) return this.#note('stdout', line);
    if (start > 0) this.#note('stdout', line.slice(0, start));
    try {
      this.onmessage?.(message);
    } catch {
      // The SDK's report of a stray message overflows the stack if that is nested deeply enough.
      return this.#note('stdout', line);
    }
    if ('method' in message || this.#repliesDue === 0) return cost.notification + line.length * cost.character;
    this.#repliesDue--;
    return 0;
  }

  #note(source: 'stdout' | 'stderr', line: string): number {
    if (line.trim()) this.log.add(source, line);
    return cost.line + line.length * cost.character;
  }

  /** JSON-RPC libraries write the id before or after the result, so the two ends tell whose reply it was. */
  #refuseOverlong(head: string, tail: string): void {
    this.log.add('sharelet', `A line of more than ${limits.resultBytes} bytes was dropped.`);
    const id = (leadingId.exec(head) ?? trailingId.exec(tail))?.[1];
    const isReply = /^[^[{]*\{[^[{]*"(result|error)"\s*:/.test(head);
    if (id && isReply) this.onmessage?.(faultReply(Number(id), 'tooLarge'));
  }
}

/** The SDK checks the rest of the envelope when it receives the message. */
function* parseMessage(text: string): Steps<JSONRPCMessage | undefined> {
  try {
    const message = yield* parseExactResult(text);
    return message.jsonrpc === '2.0' ? message : undefined;
  } catch {
    return undefined;
  }
}
