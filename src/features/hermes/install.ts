import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { configFile, readConfigText } from '../../platform/hermes/config.ts';
import { dataDirOf, hasPlugin, type Launch, launchFile, pluginFolder } from '../../platform/hermes/profile.ts';
import { builtPath } from '../../platform/system/install.ts';
import { writePrivateFile } from '../../platform/system/private-file.ts';
import { withListing } from './config-edit.ts';

export interface Installed {
  home: string;
  plugin: string;
  dataDir: string;
  /** Where another plugin of the same name was moved to. */
  replaced?: string;
}

const desktopFolder = (home: string): string => join(home, 'desktop-plugins', 'sharelet');

/** Safe to repeat, which is also how the plugin is updated. A `config.yaml` that cannot be edited changes nothing. */
export function install(home: string, dataDir = dataDirOf(home)): Installed {
  const saveConfig = editConfig(home, (text, file) =>
    withListing(withListing(text, file, 'enabled', true), file, 'disabled', false),
  );
  const plugin = pluginFolder(home);
  mkdirSync(dirname(launchFile(home)), { recursive: true, mode: 0o700 });

  // The Python Sharelet may keep its data in its own folder.
  const replaced =
    existsSync(plugin) && !hasPlugin(home) ? join(home, 'plugin-data', `sharelet-replaced-${Date.now()}`) : undefined;
  if (replaced) renameSync(plugin, replaced);
  rmSync(plugin, { recursive: true, force: true });
  cpSync(builtPath('..', 'hermes'), plugin, { recursive: true, filter: (path) => !path.endsWith('__pycache__') });
  // Hermes Desktop 0.19 looks only in the second place.
  for (const folder of [join(plugin, 'desktop'), desktopFolder(home)]) {
    cpSync(builtPath('desktop', 'plugin.js'), join(folder, 'plugin.js'));
  }

  const isUsual = dataDir === dirname(launchFile(home));
  const launch: Launch = { command: [process.execPath, builtPath('cli.js')], ...(!isUsual && { dataDir, home }) };
  writePrivateFile(launchFile(home), JSON.stringify(launch, null, 2));
  saveConfig();
  return { home, plugin, dataDir, replaced };
}

/** Whether `install` put the plugin there, and would now put other files. One from git is Hermes's to update. */
export function isPluginOutdated(home: string): boolean {
  if (!hasPlugin(home) || !existsSync(launchFile(home))) return false;
  const ours = builtPath('..', 'hermes');
  return readdirSync(ours, { recursive: true, withFileTypes: true }).some(({ name, parentPath }) => {
    if (!name.endsWith('.py')) return false;
    const theirs = join(pluginFolder(home), relative(ours, parentPath), name);
    return !existsSync(theirs) || !readFileSync(theirs).equals(readFileSync(join(parentPath, name)));
  });
}

/** The profile's data, and its settings under `plugins.entries`, stay. */
export function uninstall(home: string): void {
  if (!hasPlugin(home)) throw new Error(`This Sharelet's plugin is not installed in ${home}.`);
  editConfig(home, (text, file) => withListing(text, file, 'enabled', false))();
  for (const folder of [pluginFolder(home), desktopFolder(home)]) rmSync(folder, { recursive: true, force: true });
}

/** Works the edit out now, and returns the way to save it. */
function editConfig(home: string, edit: (text: string, file: string) => string): () => void {
  const file = configFile(home);
  const before = readConfigText(file);
  const after = edit(before, file);
  return () => {
    if (after !== before) writeFileAtomic.sync(file, after, existsSync(file) ? {} : { mode: 0o600 });
  };
}
