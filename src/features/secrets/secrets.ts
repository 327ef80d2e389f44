import type { Platform } from '../../platform/platform.ts';
import type { Setting } from '../../platform/store/settings.ts';
import type { StoredSecrets } from '../../platform/vault/stored-secrets.ts';
import type { Masking } from '../../platform/vault/types.ts';
import { hasExpired } from './contract/secrets.ts';
import type { Secret } from './rules.ts';

/** Timers cannot wait for months. */
const LONGEST_WAIT = 24 * 60 * 60 * 1000;

/** The vault's secrets with their rules. Each change is recorded, and announced under the topic `secrets`. */
export class Secrets {
  readonly #stored: StoredSecrets;
  readonly #removed: Setting<string[]>;
  #expiry: NodeJS.Timeout | undefined;

  constructor(private readonly platform: Platform<'secretStore'>) {
    this.#stored = platform.secretStore.secrets;
    this.#removed = platform.setting<string[]>('removed-secrets', []);
    this.#watchExpiry();
  }

  all(): Secret[] {
    return this.#stored.all() as Secret[];
  }

  find(name: string): Secret | undefined {
    return this.#stored.find(name) as Secret | undefined;
  }

  /** Refuses a name that no secret has. */
  get(name: string): Secret {
    return this.#stored.get(name) as Secret;
  }

  maskerHolding(held: Secret[]): Masking {
    return this.#stored.maskerHolding(held);
  }

  /** Whether a secret has had this name. Servers and scripts may still use it, so a value for it is a replacement. */
  wasRemoved(name: string): boolean {
    return this.#removed.get().includes(name) && !this.find(name);
  }

  async save(secret: Secret, actor: string): Promise<void> {
    const { name, value, username, setAt, ...rules } = secret;
    const earlier = this.find(name);
    const event = !earlier ? 'secret.set' : earlier.value === value ? 'secret.changed' : 'secret.rotated';
    this.#stored.replace(name, secret);
    this.#announce([name]);
    const { store, ledger } = this.platform;
    await store.write(() => ledger.record({ event, actor, subject: name, facts: rules }));
    await this.#stored.prepare();
  }

  async remove(name: string): Promise<void> {
    this.get(name);
    // Noted first, so that no crash leaves the name free.
    await this.#removed.set([...new Set([...this.#removed.get(), name])]);
    this.#stored.replace(name, undefined);
    this.#announce([name]);
    const { store, ledger } = this.platform;
    await store.write(() => ledger.record({ event: 'secret.removed', actor: 'owner', subject: name }));
    await this.#stored.prepare();
  }

  stop(): void {
    clearTimeout(this.#expiry);
  }

  #announce(names: string[]): void {
    this.#watchExpiry();
    this.platform.changes.emit('secrets');
    for (const name of names) this.#stored.announce(name);
  }

  #watchExpiry(): void {
    clearTimeout(this.#expiry);
    const running = this.all().filter((secret) => secret.expiresAt !== null && !hasExpired(secret));
    if (running.length === 0) return;
    const wait = Math.min(LONGEST_WAIT, ...running.map(({ expiresAt }) => Number(expiresAt) - Date.now()));
    const announceExpired = (): void =>
      this.#announce(running.filter((each) => hasExpired(each)).map(({ name }) => name));
    this.#expiry = setTimeout(announceExpired, wait).unref();
  }
}
