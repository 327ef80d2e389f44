import { readFileSync, statSync } from 'node:fs';
import { findService, stopService } from '../../platform/cli/connection.ts';
import type { ApiClient } from '../../platform/contract/api-client.ts';
import type { ServiceStatus } from '../../platform/doors/contract/status.ts';
import { type Manifest, manifestFile, rememberedHome } from '../../platform/hermes/manifest.ts';
import type { Finding } from '../../platform/overview/contract/overview.ts';
import { builtPath, version } from '../../platform/system/install.ts';
import type { Paths } from '../../platform/system/paths.ts';
import { isPluginOutdated } from './install.ts';

/** Two installs from git can share a version number, so a service that began before this program was written counts. */
export async function outdatedService(paths: Paths, api: ApiClient): Promise<Finding | undefined> {
  const running = await api<ServiceStatus>('GET', '/status');
  const remedy = 'Run "sharelet stop", and start it again.';
  if (running.version !== version) {
    return { problem: `The running service is ${running.version}, and this command is ${version}.`, remedy };
  }
  // An installer may keep a file's time of modification, but not its time of change.
  const isOlder = statSync(paths.serviceRecord).mtimeMs < statSync(builtPath('cli.js')).ctimeMs;
  return isOlder ? { problem: 'Sharelet was updated after the running service began.', remedy } : undefined;
}

export function pluginFindings(paths: Paths): Finding[] {
  const home = rememberedHome(paths);
  if (!home || !isPluginOutdated(home)) return [];
  const problem = `The Hermes plugin in ${home} is from another version of Sharelet, so its guards may be incomplete.`;
  return [{ problem, remedy: 'Run "sharelet hermes install" for that profile, and restart Hermes.' }];
}

/**
 * A new plugin cannot work with an older service. One that Hermes started is stopped, since Hermes starts the next.
 * One that the owner started has flags that only they know, so it is reported instead.
 */
export async function retireOutdatedService(paths: Paths): Promise<Finding | undefined> {
  const api = await findService(paths);
  const outdated = api && (await outdatedService(paths, api));
  if (!api || !outdated || !endsWithHermes(paths)) return outdated;
  await stopService(paths, api);
  return undefined;
}

function endsWithHermes(paths: Paths): boolean {
  if (!statSync(manifestFile(paths), { throwIfNoEntry: false })) return false;
  return (JSON.parse(readFileSync(manifestFile(paths), 'utf8')) as Manifest).endsWithHermes;
}
