import { rm } from 'node:fs/promises';
import { assemble } from '../../platform/assemble.ts';
import { listen } from '../../platform/doors/listen.ts';
import type { OwnerEntry } from '../../platform/doors/owner-entry.ts';
import type { Origins } from '../../platform/feature.ts';
import type { ServiceOptions } from '../../platform/options.ts';
import { whenLockIsLost } from '../../platform/store/lock.ts';
import { Reserve } from '../../platform/store/reserve.ts';
import { codeOf } from '../../platform/system/exists.ts';
import { pathsIn } from '../../platform/system/paths.ts';
import { writePrivateFile } from '../../platform/system/private-file.ts';
import { features } from '../features.ts';
import { settleWhenQuiet } from './settle.ts';

export interface Service {
  origins: Origins;
  entry: OwnerEntry;
  /** Resolves when the owner asks, through the API, for the service to stop, or its work is over. */
  stopRequested: Promise<void>;
  /** Resolves if the data folder is moved or deleted. */
  folderLost: Promise<void>;
  stop(): Promise<void>;
}

/** It starts on a full disk too, so that the owner can end a loan. */
export async function startService(options: ServiceOptions): Promise<Service> {
  const { reserve: file, stateDir } = pathsIn(options.dataDir);
  const reserve = new Reserve(file);
  await reserve.lend();
  try {
    return await start(options);
  } catch (error) {
    if (!['ENOSPC', 'SQLITE_FULL'].includes(codeOf(error) ?? '')) throw error;
    throw new Error(`The disk that holds ${stateDir} is full. Free a few megabytes, and start again.`);
  } finally {
    await reserve.takeBack();
  }
}

/** Binds the three listeners, and then tells commands and agents where they are. */
async function start(options: ServiceOptions): Promise<Service> {
  const assembly = assemble(features, options);
  const { core, doors, entry, records, stopRequested } = assembly;

  async function stop(): Promise<void> {
    // A record that cannot be removed is harmless, since a client asks for proof before it trusts one.
    await Promise.allSettled([core.paths.serviceRecord, core.paths.agentRecord].map((file) => rm(file)));
    await assembly.stop();
  }

  try {
    await assembly.prepare();
    const consolePort = { asked: options.port, usual: core.setting('port.console', 9271), alsoIpv6: true };
    const guestPort = { asked: options.guestPort, usual: core.setting('port.guest', 9272) };
    const localPort = {
      asked: undefined,
      usual: core.setting('port.local', options.guestPort === undefined ? 9273 : 0),
    };
    const origins = {
      console: `http://localhost:${await listen(doors.console.server, consolePort)}`,
      guest: `http://127.0.0.1:${await listen(doors.public.server, guestPort)}`,
      local: `http://127.0.0.1:${await listen(doors.local.server, localPort)}`,
    };
    assembly.start(origins);
    entry.open(origins.console);
    writePrivateFile(core.paths.agentRecord, JSON.stringify(records.agent));
    writePrivateFile(core.paths.serviceRecord, JSON.stringify(records.owner));
    settleWhenQuiet([doors.console.server, doors.public.server, doors.local.server]);
    return { origins, entry, stopRequested, folderLost: whenLockIsLost(core.paths.lock), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
