import { api, useLive } from '../../../../ui/console/live.ts';
import type { AllowanceChange } from '../../contract/confinement.ts';
import { servers } from '../../contract/routes.ts';
import type { ServerView } from '../../contract/servers.ts';

export function serverOf(toolId: string): string {
  return toolId.slice(0, toolId.indexOf('/'));
}

/** Nothing while it loads, and for a plugin of Hermes's, which is no server. */
export function useServerOf(toolId: string): ServerView | undefined {
  return useLive(servers.list).data?.find(({ name }) => name === serverOf(toolId));
}

export function changeAllowances(server: string, change: AllowanceChange): Promise<ServerView> {
  return api(servers.allow, { params: { name: server }, body: change });
}
