import { readFileSync } from 'node:fs';
import { serviceRoutes } from '../doors/contract/routes.ts';
import type { ServiceRecord } from '../doors/service-record.ts';
import { staysLocked } from '../store/lock.ts';
import { exists } from '../system/exists.ts';
import { lineageOf } from '../system/lineage.ts';
import type { Paths } from '../system/paths.ts';
import { findService } from './connection.ts';

const STOP_MILLISECONDS = 30_000;
const SIGNAL_MILLISECONDS = 5000;

/** Stops the service, even one that does not answer, and returns once its folder is free. Says whether there was one. */
export async function stopService(paths: Paths): Promise<boolean> {
  const api = await findService(paths);
  if (!api && !staysLocked(paths.lock, 0)) return false;
  if (api) {
    await api(serviceRoutes.stop);
    if (!staysLocked(paths.lock, STOP_MILLISECONDS)) return true;
  }
  const pid = await processOf(paths);
  // A suspended process takes a signal only once it goes on. Being killed loses nothing that it has acknowledged.
  for (const signals of [['SIGTERM', 'SIGCONT'], ['SIGKILL']]) {
    if (pid) for (const signal of signals) process.kill(pid, signal);
    if (!staysLocked(paths.lock, SIGNAL_MILLISECONDS)) return true;
  }
  throw new Error(`A service holds ${paths.lock} and does not answer. End its process.`);
}

/** The recorded id, if it is a service's here too: one that runs in a container has another. */
async function processOf({ serviceRecord }: Paths): Promise<number | undefined> {
  if (!exists(serviceRecord)) return undefined;
  const { pid }: ServiceRecord = JSON.parse(readFileSync(serviceRecord, 'utf8'));
  const [found] = await lineageOf(pid);
  return found && /(cli\.js|sharelet) (.* )?start\b/.test(found.words.join(' ')) ? pid : undefined;
}
