/**
 * Values that are forgotten a fixed time after they were set, or when the process ends: tickets, nonces and codes.
 * It goes by the wall clock, so time that the computer sleeps counts, and it never drops a value early to make room.
 */
export class ExpiringMap<Value> {
  readonly #entries = new Map<string, { value: Value; expiresAt: number }>();

  constructor(private readonly lifeSeconds: number) {}

  /** Setting a key again gives it the full time again. Returns when the value expires. */
  set(key: string, value: Value): number {
    for (const each of this.#entries.keys()) if (this.get(each) === undefined) this.#entries.delete(each);
    const expiresAt = Date.now() + this.lifeSeconds * 1000;
    this.#entries.set(key, { value, expiresAt });
    return expiresAt;
  }

  get(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    return entry && entry.expiresAt > Date.now() ? entry.value : undefined;
  }

  /** Gets a value and forgets it, so that only one caller ever has it. */
  take(key: string): Value | undefined {
    const value = this.get(key);
    this.#entries.delete(key);
    return value;
  }

  values(): Value[] {
    return [...this.#entries.keys()].map((key) => this.get(key)).filter((value) => value !== undefined);
  }
}
