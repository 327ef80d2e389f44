import { readFileSync, statSync } from 'node:fs';
import { findService } from '../../platform/cli/connection.ts';
import { outdatedService } from '../../platform/cli/outdated-service.ts';
import { type Manifest, manifestFile, rememberedHome } from '../../platform/hermes/manifest.ts';
import type { Finding } from '../../platform/overview/contract/overview.ts';
import type { Paths } from '../../platform/system/paths.ts';
import { isPluginOutdated } from './install.ts';

/** For `sharelet doctor`. */
export function findings(paths: Paths): Finding[] {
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
  await (await import('../../platform/cli/stop.ts')).stopService(paths);
  return undefined;
}

function endsWithHermes(paths: Paths): boolean {
  if (!statSync(manifestFile(paths), { throwIfNoEntry: false })) return false;
  return (JSON.parse(readFileSync(manifestFile(paths), 'utf8')) as Manifest).endsWithHermes;
}
