import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Refusal } from '../contract/errors.ts';
import { hashOf, newKey } from '../system/keys.ts';
import type { Paths } from '../system/paths.ts';
import { writePrivateFile } from '../system/private-file.ts';

const TICKET_MILLISECONDS = 10 * 60_000;

/** One-time tickets into the console, and the sessions that they buy. Both end with the process. */
export class OwnerEntry {
  readonly file: string;
  readonly #ticketExpiry = new Map<string, number>();
  readonly #sessions = new Set<string>();
  #fileTicket = '';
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
    return this.#addressOf(this.#issue(Date.now() + TICKET_MILLISECONDS));
  }

  redeem(ticket: string): string {
    const expiry = this.#ticketExpiry.get(hashOf(ticket)) ?? 0;
    this.#ticketExpiry.delete(hashOf(ticket));
    if (expiry < Date.now()) {
      throw new Refusal('unauthorized', 'This entry address was already used or has expired. Run "sharelet open".');
    }
    if (ticket === this.#fileTicket) this.#renewFile();
    const session = newKey();
    this.#sessions.add(hashOf(session));
    return session;
  }

  isSession(key: string): boolean {
    return this.#sessions.has(hashOf(key));
  }

  #issue(expiry: number): string {
    const ticket = newKey();
    this.#ticketExpiry.set(hashOf(ticket), expiry);
    return ticket;
  }

  #renewFile(): void {
    this.#fileTicket = this.#issue(Number.POSITIVE_INFINITY);
    writePrivateFile(this.file, `${this.#addressOf(this.#fileTicket)}\n`);
  }

  #addressOf(ticket: string): string {
    return `${this.#origin}/#ticket=${ticket}`;
  }
}
