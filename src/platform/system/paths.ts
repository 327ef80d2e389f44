import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** Where everything in a data folder is. All paths are absolute. */
export interface Paths {
  dataDir: string;
  /** All that we keep. The Python Sharelet uses the same data folder, and its files stay apart. */
  stateDir: string;
  database: string;
  reserve: string;
  lock: string;
  signingKey: string;
  /** How to reach the running service, for the CLI. */
  serviceRecord: string;
  /** The same for agents, without the owner's key. */
  agentRecord: string;
  log: string;
  /** Holds an unused ticket to the console, unless it is the Python Sharelet's. */
  entryFile: string;
  /** A folder for each run that has files. */
  runs: string;
}

export function defaultDataDir(): string {
  if (process.platform === 'win32') {
    return join(process.env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local'), 'Sharelet');
  }
  return join(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'sharelet');
}

export function pathsIn(folder: string): Paths {
  const dataDir = resolve(folder);
  const stateDir = join(dataDir, 'service');
  return {
    dataDir,
    stateDir,
    database: join(stateDir, 'store.sqlite'),
    reserve: join(stateDir, 'reserve'),
    lock: join(stateDir, 'lock'),
    signingKey: join(stateDir, 'signing.key'),
    serviceRecord: join(stateDir, 'running.json'),
    agentRecord: join(stateDir, 'agent-door.json'),
    log: join(stateDir, 'service.log'),
    entryFile: join(dataDir, 'owner-entry.txt'),
    runs: join(stateDir, 'files', 'runs'),
  };
}
