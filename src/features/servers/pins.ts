import type { JsonObject } from '../../platform/contract/json.ts';
import type { Ledger } from '../../platform/ledger/ledger.ts';
import type { Store } from '../../platform/store/store.ts';
import { canonicalJson, hashOf } from '../../platform/system/keys.ts';

/** What is pinned of each tool, by the tool's name. */
export type Definitions = Map<string, JsonObject>;

/** The definitions that the owner trusts, by source and name. A pin is replaced, never removed. */
export class Pins {
  constructor(
    private readonly store: Store,
    private readonly ledger: Pick<Ledger, 'record'>,
  ) {}

  /** Trusts all that a source offers when first seen, and does nothing after that. */
  async pinAtFirstSight(source: string, definitions: Definitions): Promise<void> {
    await this.store.write(() => {
      const isNew = this.store.db.prepare('INSERT OR IGNORE INTO pinned_sources VALUES (?)').run(source).changes > 0;
      if (isNew && this.#read(source).size === 0) this.#save(source, definitions);
    });
  }

  async accept(source: string, definitions: Definitions): Promise<void> {
    await this.store.write(() => {
      this.#save(source, definitions);
      for (const [name, definition] of definitions) {
        const facts = { fingerprint: hashOf(definition) };
        this.ledger.record({ event: 'tool.accepted', actor: 'owner', subject: `${source}/${name}`, facts });
      }
    });
  }

  /** For definitions that are trusted already, under a launch that the owner has approved. */
  async move(source: string, definitions: Definitions): Promise<void> {
    await this.store.write(() => this.#save(source, definitions));
  }

  /** A pin that cannot be read is left out, so that its tool counts as new and is held. */
  pinned(source: string): Definitions {
    const definitions: Definitions = new Map();
    try {
      for (const [name, text] of this.#read(source)) definitions.set(name, JSON.parse(text));
    } catch {
      return definitions;
    }
    return definitions;
  }

  #read(source: string): Map<string, string> {
    const rows = this.store.db.prepare<[string], [string, string]>(
      'SELECT name, definition FROM pins WHERE source = ? AND json_valid(definition)',
    );
    return new Map(rows.raw().all(source));
  }

  #save(source: string, definitions: Definitions): void {
    const save = this.store.db.prepare('INSERT OR REPLACE INTO pins VALUES (?, ?, ?)');
    for (const [name, definition] of definitions) save.run(source, name, canonicalJson(definition));
  }
}
