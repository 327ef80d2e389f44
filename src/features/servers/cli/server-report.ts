import { type Context, inert, table } from '../../../platform/cli/context.ts';
import type { Client } from '../../../platform/contract/client.ts';
import { limits } from '../../../platform/contract/limits.ts';
import { nextStep } from '../advice.ts';
import { servers as routes } from '../contract/routes.ts';
import type { ServerView } from '../contract/servers.ts';
import { confinementAdvice } from './confinement.ts';

/** Waits for each server's outcome and prints it. Fails unless all of them are usable. */
export async function reportServers(context: Context, started: ServerView[]): Promise<void> {
  const api = await context.service();
  const servers = await Promise.all(started.map(async (server) => withShellVariables(api, await settled(api, server))));
  context.print(servers, serverTable(servers));
  printAdvice(servers);
  if (servers.some((server) => 'problem' in server)) process.exitCode = 1;
}

export function serverTable(servers: ServerView[]): string {
  const rows = servers.map(({ name, state, tools, confinement, source, target }) => [
    name,
    state.replaceAll('_', ' '),
    `${tools}`,
    source === 'pack' && confinement !== 'confined' ? '' : confinement,
    target ?? (source === 'pack' ? 'bundled' : 'Hermes'),
  ]);
  return table([['SERVER', 'STATE', 'TOOLS', 'FOR GUESTS', 'SOURCE'], ...rows]);
}

export function printAdvice(servers: ServerView[]): void {
  for (const server of servers) {
    const advice = ['problem' in server && server.problem, nextStep(server)].filter(Boolean).join(' ');
    for (const line of [advice, ...confinementAdvice(server)].filter(Boolean))
      console.error(inert(`${server.name}: ${line}`));
  }
}

/** The server once it is no longer starting. */
export async function settled(api: Client, server: ServerView): Promise<ServerView> {
  if (server.state !== 'starting') return server;
  return settled(
    api,
    await api(routes.get, { params: { name: server.name }, query: { wait: limits.heldRequestSeconds } }),
  );
}

/** The service may have been started from another shell, without the variables that this one has. */
async function withShellVariables(api: Client, server: ServerView): Promise<ServerView> {
  const missing = server.state === 'needs_input' ? server.missing : [];
  const known = missing.filter(({ kind, name }) => kind === 'variable' && process.env[name]);
  if (known.length === 0) return server;
  const values = Object.fromEntries(known.map(({ name }) => [name, process.env[name] as string]));
  return settled(api, await api(routes.supply, { params: { name: server.name }, body: { values, save: false } }));
}
