import type { Agent } from '../agents/agents.ts';
import type { Steps } from '../system/slices.ts';

/** One encrypted place in the vault, for a feature's own credential. Setting `undefined` empties it. */
export interface VaultSlot<T> {
  get(): T | undefined;
  set(value: T | undefined): void;
}

export interface Masking {
  /** Replaces each secret by a marker. If it throws, withhold the text. */
  mask(text: string): string;
  /** `mask` for every string and key of a JSON value. */
  maskDeep<T>(value: T): T;
  /** `mask` for a long text. */
  maskInSteps?(text: string): Steps<string>;
}

/** Masks the secret values of the `.env` files that it has been shown. It forgets none, since old copies linger. */
export interface EnvMasking extends Masking {
  /** The variables that its markers name. */
  names: ReadonlySet<string>;
  /** Parts of a value are masked only if the reader could read the file anyway. */
  learn(file: string, options: { isReadable: boolean }): void;
}

/** The ways in which a feature borrows one of the owner's secrets. */
export interface Lender {
  /**
   * The value of a secret that is bound to the host of `url`. Checks its expiry, asks the owner if it
   * needs approval, and records the use. Throws a `Refusal` otherwise.
   */
  lendToSite(name: string, url: string, call: { agent: Agent; signal: AbortSignal }): Promise<string>;
  /** A secret's value for something that the owner has set up, such as a model provider. `user` names that in the ledger. */
  lendToService(name: string, user: string): Promise<string>;
  /** The same for an MCP server, which must be at a host that the secret is bound to, if it is bound at all. */
  lendToServer(name: string, server: string, url: string | undefined): Promise<string>;
}

/** What features may ask of the vault. Its own masking covers all of the owner's secrets. */
export interface Vault extends Masking, Lender {
  /** Throws unless `id` starts with the feature's own `slotPrefix` and a slash. Agents can neither list nor use what a slot holds. */
  slot<T>(id: string): VaultSlot<T>;
  /**
   * Masks only these values, with an unnamed marker. For a guest they are matched only whole, so that an
   * echo cannot test guesses. For the owner their parts are masked too, and so are short values.
   */
  maskingOf(values: string[], reader: 'guest' | 'owner'): Masking;
  /** `openText` is what its reader knows anyway, such as the project's path. A password that is a word of it stays there. */
  envMasking(openText: string): EnvMasking;
  has(name: string): boolean;
  /** Tells when a secret is set, changed or deleted, or expires. */
  onChange(listener: (name: string) => void): void;
}
