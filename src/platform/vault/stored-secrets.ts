import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../contract/errors.ts';
import { markerFor } from './contract/secrets.ts';
import type { Masker, Target } from './masking/masker.ts';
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
  #masker: Masker | undefined;
  /** Takes the place of a masker that also has values which are no longer stored, once it is prepared. */
  #successor: Masker | undefined;

  constructor(
    private readonly slot: VaultSlot<StoredSecret[]>,
    private readonly createMasker: (targets: Target[]) => Masker,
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

  /**
   * On disk and masked by the time it returns. `undefined` removes the secret. What it replaces may stay masked until
   * `prepare` has resolved.
   */
  replace(name: string, secret: StoredSecret | undefined): void {
    const [before, after] = [this.find(name), secret].map((each) => each && targetOf(each));
    const others = this.all().filter((each) => each.name !== name);
    this.slot.set(others.concat(secret ?? []).sort((a, b) => (a.name < b.name ? -1 : 1)));
    if (!this.#masker || isDeepStrictEqual(before, after)) return;
    if (after) for (const masker of [this.#masker, this.#successor]) masker?.add(after);
    if (before) this.#successor = this.createMasker(this.all().map(targetOf));
  }

  /** Brings the masker in line with the secrets, in slices, so that its next use need not stop the service for that. */
  async prepare(): Promise<void> {
    if (this.all().length === 0) [this.#masker, this.#successor] = [undefined, undefined];
    else await this.#current().prepare();
    for (let next = this.#successor; next; next = this.#successor) {
      await next.prepare();
      if (next === this.#successor) [this.#masker, this.#successor] = [next, undefined];
    }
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
    return this.all().length > 0 ? this.#current() : unmasked;
  }

  /** For the output of a program that was given these secrets, where even short values are masked. It follows `masker`. */
  maskerHolding(held: StoredSecret[]): Masking {
    if (held.length === 0) return unmasked;
    return this.createMasker(
      held.map((secret) => ({ ...targetOf(secret), inParts: secret.hosts.length === 0, held: true })),
    );
  }

  #current(): Masker {
    this.#masker ??= this.createMasker(this.all().map(targetOf));
    return this.#masker;
  }
}

/** Parts of a value are masked only if any command may have it anyway. Otherwise an echo could test guesses. */
function targetOf({ name, value, hosts, askEachUse, maskOnly }: StoredSecret): Target {
  return { value, marker: markerFor(name), inParts: hosts.length === 0 && !askEachUse && !maskOnly };
}
