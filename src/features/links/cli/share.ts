import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { ReachStatus } from '../../../platform/address/contract/reach.ts';
import { type Context, contextOf, inert, table } from '../../../platform/cli/context.ts';
import { repeatable, seconds } from '../../../platform/cli/values.ts';
import type { Client } from '../../../platform/contract/client.ts';
import { limits } from '../../../platform/contract/limits.ts';
import { reachRoutes } from '../../reach/contract/routes.ts';
import { printAdvice, settled } from '../../servers/cli/server-report.ts';
import { reachSentence } from '../../servers/contract/confinement.ts';
import { servers } from '../../servers/contract/routes.ts';
import type { ServerView } from '../../servers/contract/servers.ts';
import type { Link } from '../contract/links.ts';
import { linkRoutes, toolRoutes } from '../contract/routes.ts';
import { addLinkFlags, type LinkFlags, termsOf, withConsent } from './link-flags.ts';

type ShareFlags = LinkFlags & { local?: boolean; expires?: number; for?: string[]; wait?: boolean };

const ADDRESS_WAIT_MILLISECONDS = 180_000;

export function addShareCommands(program: Command): void {
  program
    .command('tools')
    .description('list the tools that are connected')
    .action(async (_flags, command: Command) => {
      const context = contextOf(command);
      const tools = await (await context.service())(toolRoutes.list);
      const rows = tools.map(({ id, risk, reason, sensitiveInputs }) => [
        id,
        risk,
        reason ??
          (sensitiveInputs.length > 0
            ? `sensitive: ${sensitiveInputs.map((pointer) => pointer || '""').join(' ')}`
            : ''),
      ]);
      context.print(tools, table([['TOOL', 'RISK', 'NOTE'], ...rows]));
    });

  const share = program
    .command('share')
    .description('make a link to a tool')
    .argument('<tool>', 'as "sharelet tools" lists it: server/tool')
    .option('--local', 'only on this computer')
    .option('--expires <time>', 'how long the link lasts (default: 7d)', seconds)
    .option('--for <name>', 'one link for each name, each with its own allowance', repeatable)
    .option('--wait', 'print the link only once its public address is open');
  addLinkFlags(share).action((toolId: string, flags: ShareFlags, command: Command) =>
    makeLinks(contextOf(command), toolId, flags),
  );
}

async function makeLinks(context: Context, toolId: string, flags: ShareFlags): Promise<void> {
  const request = { ...termsOf(flags), toolId, lifeSeconds: flags.expires, localOnly: flags.local };
  const api = await context.service();
  let links = await withConsent(context, flags, async (consent) =>
    flags.for
      ? api(linkRoutes.createNamed, { body: { ...request, ...consent, holders: flags.for } })
      : [await api(linkRoutes.create, { body: { ...request, ...consent } })],
  );
  const server = await confinedServerOf(api, links[0] as Link);
  const reach = flags.local ? undefined : await reachOf(api, flags.wait);
  links = await Promise.all(links.map(({ id }) => api(linkRoutes.get, { params: { id } })));

  const made = links.map(({ id, url, holder }) => ({ id, url, holder }));
  context.print(flags.for ? made : made[0], table(made.map(({ holder, url }) => (holder ? [holder, url] : [url]))));
  const [{ reach: guestReach, confinementHold }] = links as [Link];
  if (confinementHold) console.error(inert(`The link is held until you decide. ${confinementHold.message}`));
  else if (guestReach && guestReach.kind !== 'bundled' && !context.json)
    console.error(inert(reachSentence(guestReach)));
  if (server && 'problem' in server) {
    printAdvice([server]);
    process.exitCode = 1;
  }
  const note = reach && reachNote(reach);
  if (note) console.error(note);
  if (flags.wait && reach && reach.state !== 'reachable') process.exitCode = 1;
}

/** A first link starts its server again, confined, and the owner hears at once if that fails. */
async function confinedServerOf(api: Client, { toolId, reach, toolAvailable }: Link): Promise<ServerView | undefined> {
  if (reach?.kind !== 'confined' || !toolAvailable) return undefined;
  const params = { name: toolId.slice(0, toolId.indexOf('/')) };
  return settled(api, await api(servers.get, { params, query: { wait: limits.heldRequestSeconds } }));
}

async function reachOf(api: Client, wait = false): Promise<ReachStatus> {
  for (const deadline = Date.now() + ADDRESS_WAIT_MILLISECONDS; ; await sleep(250)) {
    const reach = await api(reachRoutes.status);
    if (!wait || reach.state !== 'opening' || Date.now() > deadline) return reach;
  }
}

export function reachNote({ state, linkBase, stableLinks, problem }: ReachStatus): string | undefined {
  if (state === 'idle') return undefined;
  if (state === 'reachable')
    return stableLinks ? undefined : 'This public address is temporary: it changes when the tunnel reconnects.';
  const cause =
    state === 'opening'
      ? 'The public address is still opening.'
      : `Guests elsewhere cannot reach you. ${problem?.message}`;
  return linkBase
    ? cause
    : `${cause} For now a link works only on this computer; "sharelet links" gives the public one once it is open.`;
}
