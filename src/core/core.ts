import { createSecretKey } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { type Logger, pino } from 'pino';
import { Changes } from './changes.ts';
import { newKey, sign } from './keys.ts';
import { lockFolder } from './lock.ts';
import { type Paths, pathsIn } from './paths.ts';
import { readOrCreatePrivateFile } from './private-file.ts';
import { type DefineSetting, settingsIn, settingsMigrations } from './settings.ts';
import { type Migration, Store } from './store.ts';

/** What every feature is built on. */
export interface Core {
  paths: Paths;
  store: Store;
  setting: DefineSetting;
  changes: Changes;
  /** Never give it a token, a key or a guest's input. */
  log: Logger;
  /** An HMAC under this data folder's own key. */
  sign(purpose: string, text: string): string;
  close(): void;
}

export function openCore(dataDir: string, migrations: Migration[]): Core {
  const paths = pathsIn(dataDir);
  mkdirSync(paths.stateDir, { recursive: true, mode: 0o700 });
  const unlock = lockFolder(paths.lock);
  try {
    const store = new Store(paths.database, [...settingsMigrations, ...migrations]);
    const signingKey = createSecretKey(readOrCreatePrivateFile(paths.signingKey, newKey), 'base64url');
    return {
      paths,
      store,
      setting: settingsIn(store),
      changes: new Changes(),
      log: pino(
        { base: null },
        pino.destination({ dest: paths.log, sync: true, mode: 0o600 }).on('error', () => {}),
      ),
      sign: (purpose, text) => sign(signingKey, purpose, text),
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
