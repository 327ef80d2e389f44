import { Refusal } from '../contract/errors.ts';
import { passkeyLimits } from './contract/passkeys.ts';

/** Values that are forgotten after a few minutes, or when the process ends. */
export class Waiting<T> {
  readonly #entries = new Map<string, { value: T; expiresAt: number }>();

  constructor(readonly limit: number = passkeyLimits.waiting) {}

  set(token: string, value: T): void {
    for (const each of this.#entries.keys()) if (this.get(each) === undefined) this.#entries.delete(each);
    if (this.#entries.size >= this.limit) {
      throw new Refusal(
        'busy',
        `${this.limit} requests are already waiting for a passkey. Try again in a few minutes.`,
      );
    }
    this.#entries.set(token, { value, expiresAt: Date.now() + passkeyLimits.waitSeconds * 1000 });
  }

  get(token: string): T | undefined {
    const entry = this.#entries.get(token);
    return entry && entry.expiresAt > Date.now() ? entry.value : undefined;
  }

  take(token: string): T | undefined {
    const value = this.get(token);
    this.#entries.delete(token);
    return value;
  }

  values(): T[] {
    return [...this.#entries.keys()].flatMap((token) => this.get(token) ?? []);
  }
}
