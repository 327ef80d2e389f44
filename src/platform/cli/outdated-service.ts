import { statSync } from 'node:fs';
import type { Client } from '../contract/client.ts';
import { serviceRoutes } from '../doors/contract/routes.ts';
import type { Finding } from '../overview/contract/overview.ts';
import { builtPath, version } from '../system/install.ts';
import type { Paths } from '../system/paths.ts';

/**
 * Says so if the running service is not of this command's installation. Two installs from git can share a version
 * number, so a service that began before this program was written counts too.
 */
export async function outdatedService(paths: Paths, api: Client): Promise<Finding | undefined> {
  const running = await api(serviceRoutes.status);
  const remedy = 'Run "sharelet stop", and start it again.';
  if (running.version !== version) {
    return { problem: `The running service is ${running.version}, and this command is ${version}.`, remedy };
  }
  // An installer may keep a file's time of modification, but not its time of change.
  const isOlder = statSync(paths.serviceRecord).mtimeMs < statSync(builtPath('cli.js')).ctimeMs;
  return isOlder ? { problem: 'Sharelet was updated after the running service began.', remedy } : undefined;
}
