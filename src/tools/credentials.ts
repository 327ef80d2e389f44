import { existsSync, readFileSync } from 'node:fs';
import { writePrivateFile } from '../core/private-file.ts';

type Kind = 'launch' | 'values' | 'oauth';
type Saved = Map<string, Partial<Record<Kind, unknown>>>;

export interface Credential<T> {
  get(): T | undefined;
  set(value: T | undefined): void;
}

/** The one place for servers' secrets: typed environments and headers, supplied values, OAuth tokens. */
export interface CredentialStore {
  of<T>(server: string, kind: Kind): Credential<T>;
  forget(server: string): void;
}

/** Keeps them in a file that only the owner can read. */
export class CredentialFile implements CredentialStore {
  #saved: Saved | undefined;

  constructor(private readonly file: string) {}

  of<T>(server: string, kind: Kind): Credential<T> {
    return {
      get: () => this.#read().get(server)?.[kind] as T | undefined,
      set: (value) => this.#write(new Map(this.#read()).set(server, { ...this.#read().get(server), [kind]: value })),
    };
  }

  forget(server: string): void {
    const rest = new Map(this.#read());
    if (rest.delete(server)) this.#write(rest);
  }

  #read(): Saved {
    try {
      this.#saved ??= new Map(existsSync(this.file) ? JSON.parse(readFileSync(this.file, 'utf8')) : []);
      return this.#saved;
    } catch {
      // The parser's own message would quote the file.
      throw new Error(`${this.file} cannot be read. Restore it, or delete it and give the credentials again.`);
    }
  }

  #write(saved: Saved): void {
    writePrivateFile(this.file, JSON.stringify([...saved]));
    this.#saved = saved;
  }
}
