import { rmSync } from 'node:fs';
import { openCore } from '../../platform/core.ts';
import type { Origins } from '../../platform/feature.ts';
import { newKey } from '../../platform/system/keys.ts';
import { writePrivateFile } from '../../platform/system/private-file.ts';
import type { ServiceRecord } from '../../platform/doors/service-record.ts';
import { agentDoor } from '../../platform/doors/agent-door.ts';
import { agentSocket } from '../../platform/calls/agent-socket.ts';
import { createAgentTools } from '../../platform/calls/agent-tools.ts';
import { createFeatures, migrations } from './features.ts';
import { createGuestDoor } from '../../platform/doors/guest-door.ts';
import { listen } from '../../platform/doors/listen.ts';
import type { ServiceOptions } from '../../platform/options.ts';
import { createOwnerDoor } from '../../platform/doors/owner-door.ts';
import { OwnerEntry } from '../../platform/doors/owner-entry.ts';
import { acceptSockets } from '../../platform/doors/sockets.ts';

export interface Service {
  origins: Origins;
  entry: OwnerEntry;
  /** Resolves when the owner asks, through the API, for the service to stop, or its work is over. */
  stopRequested: Promise<void>;
  stop(): Promise<void>;
}

export async function startService(options: ServiceOptions): Promise<Service> {
  const core = openCore(options.dataDir, migrations);
  const entry = new OwnerEntry(core.paths);
  const { features, names, isOff } = createFeatures(core, options, entry.file);
  const origins: Origins = { console: '', guest: '', local: '' };
  const record: ServiceRecord = { pid: process.pid, origins, key: newKey() };
  const agentRecord: ServiceRecord = { ...record, key: newKey() };
  let requestStop = (): void => {};
  const stopRequested = new Promise<void>((resolve) => {
    requestStop = resolve;
    for (const { finished } of features) void finished?.then(resolve);
  });

  const ownerDoor = createOwnerDoor({ core, features, entry, record, requestStop });
  const tools = createAgentTools(core, features, isOff);
  acceptSockets(ownerDoor, [agentSocket(core, tools), ...features.map(({ sockets }) => sockets)]);
  ownerDoor.register(async (app) => agentDoor(app, { core, features, record: agentRecord, tools }), {
    prefix: '/agent',
  });
  const publicDoor = createGuestDoor(core, features, 'public', names);
  const localDoor = createGuestDoor(core, features, 'local', names);

  async function stop(): Promise<void> {
    rmSync(core.paths.serviceRecord, { force: true });
    rmSync(core.paths.agentRecord, { force: true });
    for (const feature of features.toReversed()) await feature.stop?.();
    await Promise.all([ownerDoor.close(), publicDoor.close(), localDoor.close()]);
    core.close();
  }

  try {
    for (const feature of features) await feature.prepare?.();
    const consolePort = { asked: options.port, usual: core.setting('port.console', 9271), alsoIpv6: true };
    const guestPort = { asked: options.guestPort, usual: core.setting('port.guest', 9272) };
    const localPort = {
      asked: undefined,
      usual: core.setting('port.local', options.guestPort === undefined ? 9273 : 0),
    };
    origins.console = `http://localhost:${await listen(ownerDoor, consolePort)}`;
    origins.guest = `http://127.0.0.1:${await listen(publicDoor, guestPort)}`;
    origins.local = `http://127.0.0.1:${await listen(localDoor, localPort)}`;
    for (const feature of features) feature.start?.(origins);
    entry.open(origins.console);
    writePrivateFile(core.paths.agentRecord, JSON.stringify(agentRecord));
    writePrivateFile(core.paths.serviceRecord, JSON.stringify(record));
  } catch (error) {
    await stop();
    throw error;
  }
  return { origins, entry, stopRequested, stop };
}
