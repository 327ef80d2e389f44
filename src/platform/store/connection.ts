import type Database from 'better-sqlite3';

/** Statements as they cross to the writer's thread. Each step is the place of its text in `texts`, and then its values. */
export interface Statements {
  texts: string[];
  steps: [number, ...unknown[]][];
}

/** Every connection that writes must have these. */
export function configure(db: Database.Database): void {
  db.pragma('journal_mode = WAL');
  db.pragma('synchronous = FULL');
  // Purged results must not linger in free pages.
  db.pragma('secure_delete = ON');
  db.pragma('temp_store = MEMORY');
}

/** Returns a function that runs statements on this connection, inside its caller's transaction. */
export function statementRunner(db: Database.Database): (statements: Statements) => void {
  const known = new Map<string, Database.Statement>();
  return ({ texts, steps }) => {
    const prepared = texts.map((text) => known.get(text) ?? known.set(text, db.prepare(text)).get(text));
    for (const [index, ...values] of steps) {
      // A pragma may do its work row by row, and `run` stops at the first.
      if (values.length === 0) db.exec(texts[index] as string);
      else prepared[index]?.run(values);
    }
  };
}
