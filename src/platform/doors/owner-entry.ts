import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Refusal } from '../contract/errors.ts';
import { ExpiringMap } from '../system/expiring-map.ts';
import { hashOf, newKey } from '../system/keys.ts';
import type { Paths } from '../system/paths.ts';
import { writePrivateFile } from '../system/private-file.ts';

const TICKET_SECONDS = 10 * 60;

/** One-time tickets into the console, and the sessions that they buy. Both end with the process. */
export class OwnerEntry {
  readonly file: string;
  readonly #tickets = new ExpiringMap<true>(TICKET_SECONDS);
  readonly #sessions = new Set<string>();
  /** The ticket in the entry file does not expire, and is replaced when it is used. */
  #fileTicketHash = '';
  #origin = '';

  constructor({ entryFile, stateDir }: Paths) {
    // The Python Sharelet keeps a file of the same name, which is not ours to replace.
    const isForeign = existsSync(entryFile) && !readFileSync(entryFile, 'utf8').includes('/#ticket=');
    this.file = isForeign ? join(stateDir, basename(entryFile)) : entryFile;
  }

  open(consoleOrigin: string): void {
    this.#origin = consoleOrigin;
    this.#renewFile();
  }

  issueAddress(): string {
    const ticket = newKey();
    this.#tickets.set(hashOf(ticket), true);
    return this.#addressOf(ticket);
  }

  redeem(ticket: string): string {
    if (hashOf(ticket) === this.#fileTicketHash) this.#renewFile();
    else if (!this.#tickets.take(hashOf(ticket))) {
      throw new Refusal('unauthorized', 'This entry address was already used or has expired. Run "sharelet open".');
    }
    const session = newKey();
    this.#sessions.add(hashOf(session));
    return session;
  }

  isSession(key: string): boolean {
    return this.#sessions.has(hashOf(key));
  }

  #renewFile(): void {
    const ticket = newKey();
    this.#fileTicketHash = hashOf(ticket);
    writePrivateFile(this.file, `${this.#addressOf(ticket)}\n`);
  }

  #addressOf(ticket: string): string {
    return `${this.#origin}/#ticket=${ticket}`;
  }
}
