import type { Changes } from '../changes.ts';
import { Refusal } from '../contract/errors.ts';
import type { JsonObject } from '../contract/json.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { DefineSetting, Setting } from '../store/settings.ts';
import type { Store } from '../store/store.ts';
import type { Sign } from '../system/keys.ts';
import { newId, sameKey } from '../system/keys.ts';
import { type AddedKey, grouped, type Passkey, passkeyLimits } from './contract/passkeys.ts';
import {
  assertionSchema,
  type Credential,
  checkAssertion,
  hostOf,
  keyIdOf,
  refuse,
  type Statement,
} from './webauthn.ts';

type Key = Passkey & Credential & { counter: number };

interface Parts {
  store: Store;
  setting: DefineSetting;
  ledger: Ledger;
  changes: Changes;
  sign: Sign;
}

export const CONSOLE_HOST = 'localhost';

/** The enrolled keys. Every change to them, and every signature by one, goes to the ledger. */
export class Keyring {
  readonly #parts: Parts;
  readonly #keys: Setting<Key[]>;
  readonly #recoveryHash: Setting<string>;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#keys = parts.setting<Key[]>('passkeys', []);
    this.#recoveryHash = parts.setting('passkeys.recovery', '');
  }

  list(): Passkey[] {
    return this.#keys.get().map(viewOf);
  }

  credentials(): Credential[] {
    return this.#keys.get();
  }

  has(id: string): boolean {
    return this.#keys.get().some((key) => key.id === id);
  }

  /** The keys that can sign on a page of this origin. */
  at(origin: string): Key[] {
    return this.#keys.get().filter(({ host }) => host === hostOf(origin));
  }

  add(name: string, credential: Credential): Promise<AddedKey> {
    return this.#write((keys) => {
      const key: Key = { ...credential, id: keyIdOf(credential), name, counter: 0, addedAt: Date.now() };
      if (keys.some(({ credentialId }) => credentialId === key.credentialId)) {
        throw new Refusal('conflict', 'That passkey is already enrolled.');
      }
      if (keys.length >= passkeyLimits.keys) {
        throw new Refusal('conflict', `At most ${passkeyLimits.keys} passkeys can be enrolled. Remove one first.`);
      }
      this.#save([...keys, key]);
      this.#record('passkey.added', name, { key: key.id, ...credential });
      return { ...viewOf(key), recoveryCode: keys.length === 0 ? this.#newRecoveryCode() : undefined };
    });
  }

  remove(id: string): Promise<void> {
    return this.#write((keys) => {
      const key = keys.find((each) => each.id === id);
      if (!key) throw new Refusal('not_found', `There is no passkey with the id ${id}.`);
      this.#save(keys.filter((each) => each !== key));
      this.#record('passkey.removed', key.name, { key: id });
    });
  }

  renewRecoveryCode(): Promise<string> {
    return this.#write((keys) => {
      if (keys.length === 0) throw new Refusal('conflict', 'No passkey is enrolled, so there is nothing to recover.');
      this.#record('recovery-code.renewed', '');
      return this.#newRecoveryCode();
    });
  }

  /** Removes every key. The code works once. */
  recover(code: string): Promise<void> {
    return this.#write((keys) => {
      if (keys.length === 0 || !sameKey(this.#hashOfCode(code), this.#recoveryHash.get())) {
        throw new Refusal('forbidden', 'That is not the recovery code.');
      }
      this.#save([]);
      this.#record('passkeys.recovered', '');
    });
  }

  /** Resolves to the key's id once the signature is checked and in the ledger. */
  async witness(statement: Statement, answer: unknown): Promise<string> {
    const { id: credentialId, response: assertion } = assertionSchema.parse(answer);
    const key = this.at(statement.origin).find((each) => each.credentialId === credentialId);
    if (!key) refuse('That passkey is not enrolled for this address.');
    const counter = await checkAssertion(statement, assertion, key, key.counter);
    await this.#write((keys) => {
      const kept = keys.find(({ id }) => id === key.id) ?? refuse('That passkey has been removed.');
      Object.assign(kept, { counter: Math.max(counter, kept.counter), usedAt: Date.now() });
      this.#save(keys);
      this.#record('passkey.signed', statement.request, { key: key.id, statement, assertion });
    });
    return key.id;
  }

  #save(keys: Key[]): void {
    if (keys.length > 0 && !keys.some(({ host }) => host === CONSOLE_HOST)) {
      throw new Refusal('conflict', "A phone's passkey cannot be the only one, as it does not sign for the console.");
    }
    this.#keys.setInWrite(keys);
    if (keys.length === 0) this.#recoveryHash.setInWrite('');
  }

  #newRecoveryCode(): string {
    const code = newId();
    this.#recoveryHash.setInWrite(this.#hashOfCode(code));
    return grouped(code);
  }

  /** Takes the code as it is copied from paper: in any case and grouping, with O for 0, and I or l for 1. */
  #hashOfCode(code: string): string {
    const digits = code.normalize('NFKC').toLowerCase().replace(/o/g, '0').replace(/[il]/g, '1');
    return this.#parts.sign('recovery-code', digits.replace(/[^0-9a-z]/g, ''));
  }

  #record(event: string, subject: string, facts?: JsonObject): void {
    this.#parts.ledger.record({ event, actor: 'owner', subject, facts });
  }

  async #write<T>(work: (keys: Key[]) => T): Promise<T> {
    const result = await this.#parts.store.write(() => work(this.#keys.get()));
    this.#parts.changes.emit('passkeys');
    return result;
  }
}

function viewOf({ id, name, host, addedAt, usedAt }: Key): Passkey {
  return { id, name, host, addedAt, usedAt };
}
