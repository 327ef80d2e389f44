import type { Migration } from './migrations.ts';
import type { Store } from './store.ts';

export const settingsMigrations: Migration[] = [
  { inFormat1: true, sql: 'CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID' },
];

export interface Setting<T> {
  get(): T;
  set(value: T): Promise<void>;
  /** `set`, as a part of a larger `store.write`. */
  setInWrite(value: T): void;
}

export type DefineSetting = <T>(name: string, fallback: T) => Setting<T>;

/** Small JSON values that outlast a restart. */
export function settingsIn(store: Store): DefineSetting {
  const read = store.db.prepare<[string], string>('SELECT value FROM settings WHERE name = ?').pluck();
  const save = store.db.prepare('INSERT OR REPLACE INTO settings VALUES (?, ?)');
  return (name, fallback) => ({
    get() {
      const saved = read.get(name);
      return saved === undefined ? fallback : JSON.parse(saved);
    },
    set: (value) => store.write(() => void save.run(name, JSON.stringify(value))),
    setInWrite: (value) => void save.run(name, JSON.stringify(value)),
  });
}
