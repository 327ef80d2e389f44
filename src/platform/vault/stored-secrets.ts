import { Refusal } from '../contract/errors.ts';
import { markerFor } from './contract/secrets.ts';
import type { Target } from './masking/masker.ts';
import type { Masking, VaultSlot } from './types.ts';

/** What masking reads of a secret. Whatever else is stored with it is kept as it is. */
export interface StoredSecret {
  name: string;
  value: string;
  hosts: string[];
  askEachUse: boolean;
  maskOnly: boolean;
}

const unmasked: Masking = { mask: (text) => text, maskDeep: (value) => value };

/** The owner's named secrets, and the masking of their values. */
export class StoredSecrets {
  readonly #listeners: ((name: string) => void)[] = [];
  #masker: Masking | undefined;

  constructor(
    private readonly slot: VaultSlot<StoredSecret[]>,
    private readonly createMasker: (targets: Target[]) => Masking,
  ) {}

  /** Sorted by name. */
  all(): StoredSecret[] {
    return this.slot.get() ?? [];
  }

  find(name: string): StoredSecret | undefined {
    return this.all().find((secret) => secret.name === name);
  }

  /** Refuses a name that no secret has. */
  get(name: string): StoredSecret {
    const secret = this.find(name);
    // The name is not repeated, since a value typed in its place would be.
    if (!secret) throw new Refusal('not_found', 'There is no secret of that name. "sharelet secret list" names them.');
    return secret;
  }

  /** On disk and masked by the time it returns. `undefined` removes the secret. */
  replace(name: string, secret: StoredSecret | undefined): void {
    const others = this.all().filter((each) => each.name !== name);
    this.slot.set(others.concat(secret ?? []).sort((a, b) => (a.name < b.name ? -1 : 1)));
    this.#masker = undefined;
  }

  onChange(listener: (name: string) => void): void {
    this.#listeners.push(listener);
  }

  /** Calls the listeners of `onChange`. */
  announce(name: string): void {
    for (const listener of this.#listeners) listener(name);
  }

  /** Masks every secret, expired ones too. */
  masker(): Masking {
    this.#masker ??= this.all().length > 0 ? this.createMasker(this.all().map(targetOf)) : unmasked;
    return this.#masker;
  }

  /** For the output of a program that was given these secrets, where even short values are masked. It follows `masker`. */
  maskerHolding(held: StoredSecret[]): Masking {
    if (held.length === 0) return unmasked;
    return this.createMasker(
      held.map((secret) => ({ ...targetOf(secret), inParts: secret.hosts.length === 0, held: true })),
    );
  }
}

/** Parts of a value are masked only if any command may have it anyway. Otherwise an echo could test guesses. */
function targetOf({ name, value, hosts, askEachUse, maskOnly }: StoredSecret): Target {
  return { value, marker: markerFor(name), inParts: hosts.length === 0 && !askEachUse && !maskOnly };
}
