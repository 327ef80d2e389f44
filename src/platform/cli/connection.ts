import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { door as agentDoor } from '../calls/contract/routes.ts';
import { apiClient, ownerClient } from '../contract/api-client.ts';
import { type Client, clientOver } from '../contract/client.ts';
import { serviceRoutes } from '../doors/contract/routes.ts';
import { proofOfService, type ServiceRecord } from '../doors/service-record.ts';
import { builtPath } from '../system/install.ts';
import { newKey, sameKey } from '../system/keys.ts';
import type { Paths } from '../system/paths.ts';
import { getSigned } from './signing.ts';

const START_MILLISECONDS = 30_000;

const doors = {
  owner: { file: 'serviceRecord', prefix: '/api' },
  agent: { file: 'agentRecord', prefix: '/agent' },
} as const;

/** The record of this data folder's service, once whatever listens at its address has proven to be that service. */
export async function findRecord(paths: Paths, door: keyof typeof doors): Promise<ServiceRecord | undefined> {
  try {
    const record: ServiceRecord = JSON.parse(readFileSync(paths[doors[door].file], 'utf8'));
    const challenge = newKey();
    const ask = clientOver(apiClient(record.origins.console + doors[door].prefix, 'none'));
    const { proof } = await ask(serviceRoutes.proof, { query: { challenge }, signal: AbortSignal.timeout(10_000) });
    return sameKey(proof, proofOfService(record, challenge)) ? record : undefined;
  } catch {
    // No record, or one left by a service that was killed.
    return undefined;
  }
}

/** The owner's API, if the service is running. */
export async function findService(paths: Paths): Promise<Client | undefined> {
  const record = await findRecord(paths, 'owner');
  return record && ownerApi(record);
}

/** The owner's API. If no service is running, one is started in the background. */
export async function findOrStartService(paths: Paths): Promise<Client> {
  return (await findService(paths)) ?? ownerApi(await startInBackground(paths, 'owner'));
}

function ownerApi({ origins, key }: ServiceRecord): Client {
  return clientOver(ownerClient(`${origins.console}/api`, key, getSigned));
}

/** The agent's door, under the key of the agent of this name. */
export async function agentApi({ origins, key }: ServiceRecord, name: string): Promise<Client> {
  const door = `${origins.console}/agent`;
  const enrolled = await clientOver(apiClient(door, key))(agentDoor.enrol, { body: { name } });
  return clientOver(apiClient(door, enrolled.key));
}

/** Starts a service that outlives this command, and waits until it answers. */
export async function startInBackground(paths: Paths, door: keyof typeof doors): Promise<ServiceRecord> {
  mkdirSync(paths.stateDir, { recursive: true, mode: 0o700 });
  const log = openSync(paths.log, 'a', 0o600);
  const child = spawn(
    process.execPath,
    [builtPath('cli.js'), 'start', '--no-open', '--json', '--data-dir', paths.dataDir],
    {
      cwd: paths.dataDir,
      detached: true,
      stdio: ['ignore', 'ignore', log],
      windowsHide: true,
    },
  );
  child.unref();
  closeSync(log);

  for (const deadline = Date.now() + START_MILLISECONDS; Date.now() < deadline; await sleep(20)) {
    // Read first: a child that lost the folder to another command's service exits once that one answers.
    const hasExited = child.exitCode !== null;
    const record = await findRecord(paths, door);
    if (record) return record;
    if (hasExited) break;
  }
  const lastLine = readFileSync(paths.log, 'utf8').trimEnd().split('\n').at(-1);
  throw new Error(`The service did not start. Its log, ${paths.log}, ends with: ${lastLine}`);
}
