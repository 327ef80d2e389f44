import { Refusal } from '../contract/errors.ts';
import type { Core } from '../core.ts';
import type { Setting } from '../store/settings.ts';
import { markerFor, type SecretView } from './contract/secrets.ts';
import { inTurn } from './masked-text.ts';
import { createMasker, type Masker, type Target } from './masking/masker.ts';
import { isSpecific } from './masking/specific.ts';
import type { Masking, VaultSlot } from './types.ts';

/** Timers cannot wait for months. */
const LONGEST_WAIT = 24 * 60 * 60 * 1000;

export interface Secret extends Omit<SecretView, 'maskedEverywhere'> {
  value: string;
}

/** The owner's named secrets. A change is announced under the topic `secrets`. */
export class StoredSecrets {
  readonly #listeners: ((name: string) => void)[] = [];
  readonly #removed: Setting<string[]>;
  #masker: Masker | undefined;
  #expiry: NodeJS.Timeout | undefined;

  constructor(
    private readonly core: Pick<Core, 'store' | 'ledger' | 'changes' | 'setting'>,
    private readonly slot: VaultSlot<Secret[]>,
  ) {
    this.#removed = core.setting<string[]>('removed-secrets', []);
    this.#watchExpiry();
  }

  onChange(listener: (name: string) => void): void {
    this.#listeners.push(listener);
  }

  all(): Secret[] {
    return this.slot.get() ?? [];
  }

  find(name: string): Secret | undefined {
    return this.all().find((secret) => secret.name === name);
  }

  get(name: string): Secret {
    const secret = this.find(name);
    // The name is not repeated, since a value typed in its place would be.
    if (!secret) throw new Refusal('not_found', 'There is no secret of that name. "sharelet secret list" names them.');
    return secret;
  }

  /** Whether a secret has had this name. Servers and scripts may still use it, so a value for it is a replacement. */
  wasRemoved(name: string): boolean {
    return this.#removed.get().includes(name) && !this.find(name);
  }

  async save(secret: Secret, actor: string): Promise<void> {
    const { name, value, username, setAt, ...rules } = secret;
    const earlier = this.find(name);
    const event = !earlier ? 'secret.set' : earlier.value === value ? 'secret.changed' : 'secret.rotated';
    this.#replace(name, [secret]);
    const { store, ledger } = this.core;
    await store.write(() => ledger.record({ event, actor, subject: name, facts: rules }));
  }

  async remove(name: string): Promise<void> {
    this.get(name);
    // Noted first, so that no crash leaves the name free.
    await this.#removed.set([...new Set([...this.#removed.get(), name])]);
    this.#replace(name, []);
    const { store, ledger } = this.core;
    await store.write(() => ledger.record({ event: 'secret.removed', actor: 'owner', subject: name }));
  }

  /** For every secret, expired ones too. */
  masker(): Masker {
    this.#masker ??= createMasker(this.all().map(targetOf));
    return this.#masker;
  }

  /** For what comes from a program that was given these secrets. */
  maskerHolding(held: Secret[]): Masking {
    if (held.length === 0) return this.masker();
    const own = createMasker(
      held.map((secret) => ({ ...targetOf(secret), inParts: secret.hosts.length === 0, held: true })),
    );
    return inTurn(this.masker(), own);
  }

  #replace(name: string, replacement: Secret[]): void {
    const others = this.all().filter((secret) => secret.name !== name);
    this.slot.set([...others, ...replacement].sort((a, b) => (a.name < b.name ? -1 : 1)));
    this.#masker = undefined;
    this.#announce([name]);
  }

  #announce(names: string[]): void {
    this.#watchExpiry();
    this.core.changes.emit('secrets');
    for (const listener of this.#listeners) for (const name of names) listener(name);
  }

  #watchExpiry(): void {
    clearTimeout(this.#expiry);
    const running = this.all().filter((secret) => secret.expiresAt !== null && !hasExpired(secret));
    if (running.length === 0) return;
    const wait = Math.min(LONGEST_WAIT, ...running.map(({ expiresAt }) => Number(expiresAt) - Date.now()));
    this.#expiry = setTimeout(() => this.#announce(running.filter(hasExpired).map(({ name }) => name)), wait).unref();
  }
}

function targetOf({ name, value, hosts, askEachUse, maskOnly }: Secret): Target {
  return { value, marker: markerFor(name), inParts: hosts.length === 0 && !askEachUse && !maskOnly };
}

export function viewOf({ value, ...rest }: Secret): SecretView {
  return { ...rest, maskedEverywhere: isSpecific(value) };
}

export function hasExpired({ expiresAt }: Pick<Secret, 'expiresAt'>): boolean {
  return expiresAt !== null && expiresAt <= Date.now();
}
