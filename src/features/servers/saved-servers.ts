import type { JsonObject } from '../../platform/contract/json.ts';
import type { Store } from '../../platform/store/store.ts';
import type { Vault, VaultSlot } from '../../platform/vault/types.ts';
import type { Listing } from './definition.ts';

/** A launch that the owner typed is kept with the credentials. One in a config file is read from there. */
export interface ServerRecord {
  name: string;
  config?: { file: string; entry: string; project?: string };
  /** The launch that the owner typed, picked or last approved. */
  identity: JsonObject;
  /** Where the owner's shell looks for commands, which a background service may not know. */
  searchPath?: string;
  startSeconds?: number;
}

/** The servers that the owner has connected, each with the tools that it last offered. */
export class SavedServers {
  constructor(private readonly store: Store) {}

  all(): { record: ServerRecord; listing?: Listing }[] {
    return this.store.db
      .prepare<[], { record: string; listing: string | null }>('SELECT record, listing FROM servers ORDER BY rowid')
      .all()
      .map(({ record, listing }) => ({
        record: JSON.parse(record),
        listing: listing ? JSON.parse(listing) : undefined,
      }));
  }

  save(record: ServerRecord): Promise<void> {
    const sql = 'INSERT INTO servers (name, record) VALUES (?, ?) ON CONFLICT DO UPDATE SET record = excluded.record';
    return this.#run(sql, record.name, JSON.stringify(record));
  }

  saveListing(name: string, listing: Listing): Promise<void> {
    return this.#run('UPDATE servers SET listing = ? WHERE name = ?', JSON.stringify(listing), name);
  }

  remove(name: string): Promise<void> {
    return this.#run('DELETE FROM servers WHERE name = ?', name);
  }

  #run(sql: string, ...values: string[]): Promise<void> {
    return this.store.write(() => void this.store.db.prepare(sql).run(...values));
  }
}

const kinds = ['launch', 'values', 'oauth'] as const;

/** Servers' places in the vault: typed environments and headers, supplied values, OAuth tokens. */
export class CredentialStore {
  constructor(private readonly vault: Pick<Vault, 'slot'>) {}

  of<T>(server: string, kind: (typeof kinds)[number]): VaultSlot<T> {
    return this.vault.slot(`tools/${server}/${kind}`);
  }

  forget(server: string): void {
    for (const kind of kinds) this.of(server, kind).set(undefined);
  }
}
