import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';

/** What `sharelet hermes install` notes for the plugin. `hermes/launch.py` reads it. */
export interface Launch {
  command: string[];
  dataDir?: string;
  /** The profile that `dataDir` was chosen for. A copy of that profile gets data of its own. */
  home?: string;
}

/** The profile that `hermes` itself would use here, leaving aside its `-p` and its sticky choice. */
export function currentHome(): string {
  if (process.env.HERMES_HOME?.trim()) return resolve(process.env.HERMES_HOME.trim());
  return process.platform === 'win32'
    ? join(process.env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local'), 'hermes')
    : join(homedir(), '.hermes');
}

export function rootOf(home: string): string {
  return basename(dirname(home)) === 'profiles' ? dirname(dirname(home)) : home;
}

export function homeOfProfile(typed: string): string {
  const name = typed.trim().toLowerCase();
  const root = rootOf(currentHome());
  const home = name === 'default' ? root : join(root, 'profiles', name);
  if (/^[a-z0-9][\w-]*$/.test(name) && existsSync(home)) return home;
  throw new Error(`Hermes has no profile named "${typed}" in ${root}. "hermes profile list" lists them.`);
}

export function pluginFolder(home: string): string {
  return join(home, 'plugins', 'sharelet');
}

/** The Python Sharelet's plugin has the same name. */
export function hasPlugin(home: string): boolean {
  return existsSync(join(pluginFolder(home), 'door.py'));
}

/** The data folder that commands use unless told otherwise, where the plugin is installed. */
export function currentProfileData(): string | undefined {
  return hasPlugin(currentHome()) ? dataDirOf(currentHome()) : undefined;
}

export function launchFile(home: string): string {
  return join(home, 'plugin-data', 'sharelet', 'launch.json');
}

export function dataDirOf(home: string): string {
  const file = launchFile(home);
  const launch: Partial<Launch> = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
  const isCopy = launch.home && existsSync(launch.home) && realpathSync(launch.home) !== realpathSync(home);
  return (!isCopy && launch.dataDir) || dirname(file);
}
