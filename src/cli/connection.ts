import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { builtPath } from '../core/install.ts';
import { newKey, sameKey } from '../core/keys.ts';
import type { Paths } from '../core/paths.ts';
import { proofOfService, type ServiceRecord } from '../core/service-record.ts';
import { type ApiClient, apiClient } from '../protocol/api-client.ts';

const START_MILLISECONDS = 30_000;

/** The owner's API of this data folder's service, if one is running. */
export async function findService(paths: Paths): Promise<ApiClient | undefined> {
  try {
    const record: ServiceRecord = JSON.parse(readFileSync(paths.serviceRecord, 'utf8'));
    const base = `${record.origins.console}/api`;
    const challenge = newKey();
    const ask = apiClient(base, 'none');
    const { proof } = await ask<{ proof: string }>(
      'GET',
      `/proof?challenge=${challenge}`,
      undefined,
      AbortSignal.timeout(10_000),
    );
    return sameKey(proof, proofOfService(record, challenge)) ? apiClient(base, record.ownerKey) : undefined;
  } catch {
    // No record, or one left by a service that was killed.
    return undefined;
  }
}

export async function findOrStartService(paths: Paths): Promise<ApiClient> {
  return (await findService(paths)) ?? startInBackground(paths);
}

async function startInBackground(paths: Paths): Promise<ApiClient> {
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
    const service = await findService(paths);
    if (service) return service;
    if (hasExited) break;
  }
  const lastLine = readFileSync(paths.log, 'utf8').trimEnd().split('\n').at(-1);
  throw new Error(`The service did not start. Its log, ${paths.log}, ends with: ${lastLine}`);
}
