import type { Asker } from '../approvals/contract/approvals.ts';
import type { Changes } from '../changes.ts';
import { Refusal } from '../contract/errors.ts';
import { limits } from '../contract/limits.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Migration } from '../store/migrations.ts';
import type { Store } from '../store/store.ts';
import type { Sign } from '../system/keys.ts';
import { newId, sameKey } from '../system/keys.ts';
import type { AgentRecord } from './contract/agents.ts';

interface Parts {
  store: Store;
  changes: Changes;
  ledger: Ledger;
  sign: Sign;
}

export const agentMigrations: Migration[] = [
  {
    inFormat1: true,
    sql: `CREATE TABLE agents (
      id TEXT PRIMARY KEY,
      name TEXT NOT NULL UNIQUE,
      key_epoch INTEGER NOT NULL DEFAULT 0,
      created_at INTEGER NOT NULL,
      revoked_at INTEGER
    ) STRICT`,
  },
];

/** The holder of an agent's key. */
export interface Agent extends Asker {
  /** Its key allows only links that stay on this computer. */
  localOnly: boolean;
}

interface AgentRow extends Omit<AgentRecord, 'revokedAt'> {
  keyEpoch: number;
  revokedAt: number | null;
}

interface Known extends AgentRow {
  /** By reach. */
  keys: Record<'local' | 'any', string>;
}

const SELECT = 'SELECT id, name, key_epoch AS keyEpoch, created_at AS createdAt, revoked_at AS revokedAt FROM agents';

/** Agents and their keys. A key is an id and a signature, so the database alone gives none away. */
export class Agents {
  readonly #parts: Parts;
  /** Every agent's call looks here, so the table is read and its keys are signed only after a change. */
  #rows: Known[] | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  list(): AgentRecord[] {
    return this.#all().map(({ keyEpoch, keys, revokedAt, ...agent }) => ({
      ...agent,
      revokedAt: revokedAt ?? undefined,
    }));
  }

  /** The key of the agent of this name, which is added if it is new. */
  async enrol(name: string, localOnly: boolean): Promise<string> {
    if (!this.#all().some((row) => row.name === name)) {
      if (this.#all().length >= limits.agents) {
        throw new Refusal('busy', `There are already ${limits.agents} agents. Use the name of one of them.`);
      }
      await this.#change('agent.enrolled', name, 'INSERT INTO agents (id, name, created_at) VALUES (?, ?, ?)', [
        newId(),
        name,
        Date.now(),
      ]);
    }
    await this.#parts.store.durable();
    return unlessRevoked(this.#all().find((row) => row.name === name) as Known).keys[localOnly ? 'local' : 'any'];
  }

  /** Throws unless the key is a present one of an agent that is not revoked. */
  admit(key: string): Agent {
    const [id, reach] = key.split('.', 2);
    const row = this.#all().find((each) => each.id === id);
    const localOnly = reach === 'local';
    if (!row || !sameKey(key, row.keys[localOnly ? 'local' : 'any'])) {
      throw new Refusal('unauthorized', "This is not an agent's key, or it has been replaced.");
    }
    return { id: row.id, name: unlessRevoked(row).name, localOnly };
  }

  /** Throws unless there is such an agent, and it is not revoked. */
  named(name: string): Asker {
    const row = this.#all().find((each) => each.name === name);
    if (!row) throw new Refusal('not_found', `There is no agent named "${name}". "sharelet agents" lists them.`);
    return { id: unlessRevoked(row).id, name };
  }

  nameOf(id: string): string {
    return this.#get(id).name;
  }

  isRevoked(id: string): boolean {
    return this.#all().some((row) => row.id === id && row.revokedAt !== null);
  }

  revoke(id: string): Promise<void> {
    const sql = 'UPDATE agents SET revoked_at = coalesce(revoked_at, ?) WHERE id = ?';
    return this.#change('agent.revoked', this.#get(id).name, sql, [Date.now(), id]);
  }

  /** The agent may enrol again, and gets a new key. */
  restore(id: string): Promise<void> {
    const sql = 'UPDATE agents SET revoked_at = NULL, key_epoch = key_epoch + 1 WHERE id = ?';
    return this.#change('agent.restored', this.#get(id).name, sql, [id]);
  }

  #all(): Known[] {
    this.#rows ??= this.#parts.store.db
      .prepare<[], AgentRow>(`${SELECT} ORDER BY created_at`)
      .all()
      .map((row) => ({ ...row, keys: { local: this.#keyOf(row, 'local'), any: this.#keyOf(row, 'any') } }));
    return this.#rows;
  }

  #get(id: string): AgentRow {
    const row = this.#all().find((each) => each.id === id);
    if (!row) throw new Refusal('not_found', `There is no agent with the id ${id}.`);
    return row;
  }

  #keyOf({ id, keyEpoch }: AgentRow, reach: keyof Known['keys']): string {
    const claim = `${id}.${reach}`;
    return `${claim}.${this.#parts.sign('agent-key', `${claim} ${keyEpoch}`)}`;
  }

  async #change(event: string, name: string, sql: string, values: unknown[]): Promise<void> {
    const { store, ledger, changes } = this.#parts;
    try {
      await store.write(() => {
        store.db.prepare(sql).run(values);
        ledger.record({ event, actor: event === 'agent.enrolled' ? name : 'owner', subject: name });
        this.#rows = undefined;
      });
    } finally {
      // A failed commit takes the change back.
      this.#rows = undefined;
    }
    changes.emit('agents');
  }
}

function unlessRevoked(row: Known): Known {
  if (row.revokedAt !== null) throw new Refusal('forbidden', `The owner has revoked the agent "${row.name}".`);
  return row;
}
