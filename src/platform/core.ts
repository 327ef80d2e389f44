import { createSecretKey } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { mkdirSync } from 'node:fs';
import { type Logger, pino } from 'pino';
import { Agents, agentMigrations } from './agents/agents.ts';
import { AgentProcesses } from './agents/processes.ts';
import { Inbox } from './approvals/inbox.ts';
import { approvalMigrations } from './approvals/table.ts';
import { Changes } from './changes.ts';
import type { Notice } from './contract/notices.ts';
import { type Ledger, ledgerMigrations, openLedger } from './ledger/ledger.ts';
import { openPause, type Pause } from './overview/pause.ts';
import { damageIn, restoreFolder } from './store/damage.ts';
import { lockFolder } from './store/lock.ts';
import type { Schema } from './store/migrations.ts';
import { Reserve } from './store/reserve.ts';
import { type DefineSetting, settingsIn, settingsMigrations } from './store/settings.ts';
import { Store } from './store/store.ts';
import { announceDataFolder } from './system/data-folders.ts';
import { newKey, type Sign, sign } from './system/keys.ts';
import { type Paths, pathsIn } from './system/paths.ts';
import { readOrCreatePrivateFile } from './system/private-file.ts';

/** The platform's own parts, with all their powers. Features get `Platform` instead. */
export interface Core {
  paths: Paths;
  store: Store;
  reserve: Reserve;
  setting: DefineSetting;
  changes: Changes;
  /** Never give it a token, a key or a guest's input. */
  log: Logger;
  /** From now on each line of the log passes through this. */
  maskLog(mask: (line: string) => string): void;
  /** An HMAC under this data folder's own key. */
  sign: Sign;
  ledger: Ledger;
  notices: EventEmitter<{ notice: [Notice] }>;
  agents: Agents;
  agentProcesses: AgentProcesses;
  pause: Pause;
  inbox: Inbox;
  close(): void;
}

const ownSchemas: Schema[] = [
  { name: 'settings', migrations: settingsMigrations },
  { name: 'ledger', migrations: ledgerMigrations },
  { name: 'agents', migrations: agentMigrations },
  { name: 'approvals', migrations: approvalMigrations },
];

export function openCore(dataDir: string, schemas: readonly Schema[]): Core {
  const paths = pathsIn(dataDir);
  mkdirSync(paths.stateDir, { recursive: true, mode: 0o700 });
  announceDataFolder(paths.dataDir);
  const unlock = lockFolder(paths.lock);
  try {
    const damage = damageIn(paths);
    if (damage) throw new Error(`${damage} ${restoreFolder(paths)}`);
    const store = new Store(paths.database, [...ownSchemas, ...schemas]);
    const signingKey = createSecretKey(readOrCreatePrivateFile(paths.signingKey, newKey), 'base64url');
    const signHere: Sign = (purpose, text) => sign(signingKey, purpose, text);
    const changes = new Changes();
    const base = { store, changes, sign: signHere, ledger: openLedger(store, changes, signHere) };
    const setting = settingsIn(store);
    const agents = new Agents(base);
    let mask = (line: string): string => line;
    return {
      ...base,
      maskLog(given) {
        mask = given;
      },
      paths,
      reserve: new Reserve(paths.reserve),
      notices: new EventEmitter(),
      setting,
      pause: openPause({ ...base, setting }),
      agents,
      agentProcesses: new AgentProcesses({ setting, agents }),
      inbox: new Inbox(base),
      log: pino(
        { base: null, hooks: { streamWrite: (line) => mask(line) } },
        pino.destination({ dest: paths.log, sync: true, mode: 0o600 }).on('error', () => {}),
      ),
      close() {
        store.close();
        unlock();
      },
    };
  } catch (error) {
    unlock();
    throw error;
  }
}
