import { stripVTControlCharacters } from 'node:util';
import { type LogLine, serverLimits } from './contract/servers.ts';

/** The latest of what a server said outside the protocol. It is for the owner, and never reaches the disk. */
export class ServerLog {
  /** The processes of one server share `kept`, and each masks its own credentials. */
  constructor(
    private readonly mask: (text: string) => string,
    readonly kept: LogLine[] = [],
  ) {}

  /** The text without its secrets, cut to a line's length. */
  redact(text: string): string {
    const hidden = this.mask(text);
    // A copy, since a slice would keep the whole of a huge line in memory.
    return hidden.length > serverLimits.logLineLength
      ? `${Buffer.from(hidden.slice(0, serverLimits.logLineLength))}…`
      : hidden;
  }

  add(source: LogLine['source'], text: string): void {
    this.kept.push({ time: Date.now(), source, text: this.redact(text) });
    if (this.kept.length >= 2 * serverLimits.logLines) this.kept.splice(0, serverLimits.logLines);
  }

  lines(): LogLine[] {
    return this.kept
      .slice(-serverLimits.logLines)
      .map((line) => ({ ...line, text: stripVTControlCharacters(line.text).trimEnd() }));
  }

  printedSince(since: number): string[] {
    const printed = this.kept.filter(({ time, source }) => time >= since && source !== 'sharelet');
    return printed.map(({ text }) => stripVTControlCharacters(text));
  }

  /** The line that most likely says why a program stopped. */
  lastWords(since: number): string | undefined {
    const said = this.lines().filter(({ time, source, text }) => time >= since && source === 'stderr' && text);
    return (said.findLast(({ text }) => /^\S*(error|exception|fatal)\b/i.test(text)) ?? said.at(-1))?.text.trim();
  }
}
