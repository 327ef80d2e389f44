import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { exists, isMissing } from '../system/exists.ts';
import { newKey } from '../system/keys.ts';
import { readOrCreatePrivateFile, writePrivateFile } from '../system/private-file.ts';
import type { VaultSlot } from './types.ts';

const CIPHER = 'aes-256-gcm';

/** One AES-256-GCM file beside its key. Not in the store, whose freed pages would outlive a removed value. */
export class SealedFile {
  readonly #file: string;
  readonly #keyFile: string;
  #entries: Map<string, unknown>;

  constructor(folder: string) {
    this.#file = join(folder, 'vault.sealed');
    this.#keyFile = join(folder, 'vault.key');
    this.#entries = exists(this.#file) ? this.#unseal() : new Map();
  }

  slot<T>(id: string): VaultSlot<T> {
    return {
      get: () => this.#entries.get(id) as T | undefined,
      set: (value) => {
        const entries = new Map(this.#entries);
        if (value !== undefined) entries.set(id, value);
        else if (!entries.delete(id)) return;
        this.#write(entries);
      },
    };
  }

  #unseal(): Map<string, unknown> {
    try {
      const { iv, tag, data } = JSON.parse(readFileSync(this.#file, 'utf8'));
      const key = Buffer.from(readFileSync(this.#keyFile, 'utf8'), 'base64url');
      const decipher = createDecipheriv(CIPHER, key, Buffer.from(iv, 'base64'), { authTagLength: 16 });
      decipher.setAuthTag(Buffer.from(tag, 'base64'));
      return new Map(JSON.parse(Buffer.concat([decipher.update(data, 'base64'), decipher.final()]).toString()));
    } catch (error) {
      // A read that failed says nothing against the files, so it must not advise deleting them.
      if ((error as NodeJS.ErrnoException).syscall && !isMissing(error)) throw error;
      throw new Error(
        `The vault cannot be opened. Restore ${this.#file} and its key, ${this.#keyFile}, from one backup. ` +
          'Or delete both, and give the secrets again.',
      );
    }
  }

  #write(entries: Map<string, unknown>): void {
    const key = Buffer.from(readOrCreatePrivateFile(this.#keyFile, newKey), 'base64url');
    const iv = randomBytes(12);
    const cipher = createCipheriv(CIPHER, key, iv);
    const data = Buffer.concat([cipher.update(JSON.stringify([...entries])), cipher.final()]).toString('base64');
    const tag = cipher.getAuthTag().toString('base64');
    // Base64 needs no escapes, and looking for them would take a third of the time.
    writePrivateFile(this.#file, `{"iv":"${iv.toString('base64')}","tag":"${tag}","data":"${data}"}`);
    this.#entries = entries;
  }
}
