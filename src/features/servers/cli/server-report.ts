import { type Context, inert, table } from '../../../platform/cli/context.ts';
import type { ApiClient } from '../../../platform/contract/api-client.ts';
import { limits } from '../../../platform/contract/limits.ts';
import { type ServerView, serverPath } from '../contract/servers.ts';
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

export function nextStep(server: ServerView): string | undefined {
  const run = (verb: string, ...rest: string[]): string =>
    `"${['sharelet servers', verb, server.name, ...rest].join(' ')}"`;
  switch (server.state) {
    case 'needs_input':
      return `Give it in the console, or with ${server.missing.map(({ name }) => run('set', name)).join(' and ')}.`;
    case 'needs_approval':
      return `${run('approve')} shows the change.`;
    case 'needs_sign_in':
      return `Use the console, or ${run('sign-in')}.`;
    case 'failed':
      return `${run('log')} shows what it printed.`;
    default:
      return server.heldTools > 0 ? 'Some of its tools are new or changed. "sharelet held" shows them.' : undefined;
  }
}

/** The server once it is no longer starting. */
export async function settled(api: ApiClient, server: ServerView): Promise<ServerView> {
  const path = `${serverPath(server.name)}?wait=${limits.heldRequestSeconds}`;
  return server.state === 'starting' ? settled(api, await api('GET', path)) : server;
}

/** The service may have been started from another shell, without the variables that this one has. */
async function withShellVariables(api: ApiClient, server: ServerView): Promise<ServerView> {
  const missing = server.state === 'needs_input' ? server.missing : [];
  const known = missing.filter(({ kind, name }) => kind === 'variable' && process.env[name]);
  if (known.length === 0) return server;
  const values = Object.fromEntries(known.map(({ name }) => [name, process.env[name]]));
  return settled(api, await api('POST', `${serverPath(server.name)}/values`, { values, save: false }));
}
