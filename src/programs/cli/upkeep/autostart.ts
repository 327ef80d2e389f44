import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import which from 'which';
import { builtPath } from '../../../platform/system/install.ts';
import { hashOf } from '../../../platform/system/keys.ts';
import { defaultDataDir, type Paths } from '../../../platform/system/paths.ts';
import { type Launch, type LoginEntry, launchdEntry, systemdEntry, windowsEntry } from './login-entries.ts';

export interface Autostart {
  file: string;
  /** `stale`: it starts another Node.js or another copy of Sharelet. */
  state(): 'on' | 'off' | 'stale';
  on(): void;
  off(): void;
}

/** Starting one data folder's service at login. It takes effect at the next login, and starts nothing now. */
export function autostartFor({ dataDir }: Paths): Autostart {
  const { file, link, text, command } = entryFor({
    name: dataDir === defaultDataDir() ? 'sharelet' : `sharelet-${hashOf(dataDir).slice(0, 8)}`,
    words: [process.execPath, builtPath('cli.js'), 'start', '--no-open', '--data-dir', dataDir],
    path: process.env.PATH ?? '',
  });

  function off(): void {
    for (const each of [link ?? file, file]) rmSync(each, { force: true });
  }

  return {
    file,
    off,
    state() {
      if (!existsSync(link ?? file)) return 'off';
      return readFileSync(file, 'utf8').includes(command) ? 'on' : 'stale';
    },
    on() {
      if (link && !which.sync('systemctl', { nothrow: true })) {
        throw new Error('This system has no systemd. Have your login run "sharelet start --no-open".');
      }
      off();
      mkdirSync(dirname(link ?? file), { recursive: true });
      writeFileSync(file, text);
      if (link) symlinkSync(file, link);
    },
  };
}

function entryFor(launch: Launch): LoginEntry {
  if (process.platform === 'darwin') return launchdEntry(launch, homedir());
  if (process.platform === 'win32') return windowsEntry(launch, process.env.APPDATA as string);
  return systemdEntry(launch, process.env.XDG_CONFIG_HOME || join(homedir(), '.config'));
}
