import { Argument, type Command } from 'commander';
import { type Context, contextOf, inert, table } from '../../../platform/cli/context.ts';
import { localTime, seconds, wholeNumber } from '../../../platform/cli/values.ts';
import type { CeilingName } from '../../../platform/contract/limits.ts';
import { overviewRoutes } from '../../../platform/overview/contract/routes.ts';
import { reachRoutes } from '../../reach/contract/routes.ts';
import type { Link } from '../contract/links.ts';
import { ceilingRoutes, linkRoutes } from '../contract/routes.ts';
import type { RunRecord } from '../contract/runs.ts';
import { addLinkFlags, type LinkFlags, termsOf, withConsent } from './link-flags.ts';
import { reachNote } from './share.ts';
import { addTrialCommand } from './trial.ts';

type EditFlags = LinkFlags & { addRuns?: number; extend?: number };

const actions = {
  pause: 'stop a link from running, until you resume it',
  resume: 'let a paused link run again',
  rotate: 'give a link a new token; copies already sent stop working',
  close: 'end a link for good, and purge its results',
};

export function addLinkCommands(program: Command): void {
  program
    .command('links')
    .description('list your links')
    .action(async (_flags, command: Command) => {
      const context = contextOf(command);
      const api = await context.service();
      const [links, reach] = await Promise.all([api(linkRoutes.list), api(reachRoutes.status)]);
      context.print(links, links.length > 0 ? linkTable(links) : 'No links yet. "sharelet share TOOL" makes one.');
      const holds = new Set(links.map(({ confinementHold }) => confinementHold?.message));
      for (const note of context.json ? [] : [...holds, reachNote(reach)]) if (note) console.error(inert(note));
    });

  const edit = program
    .command('edit')
    .description('change a link; its address stays the same')
    .argument('<id>')
    .option('--add-runs <count>', 'top the link up', wholeNumber)
    .option('--extend <time>', 'add to its life, such as 7d', seconds);
  addLinkFlags(edit).action((id: string, flags: EditFlags, command: Command) =>
    editLink(contextOf(command), id, flags),
  );

  addTrialCommand(program);

  for (const [action, description] of Object.entries(actions)) {
    const command = program.command(action).description(description);
    if (action === 'pause' || action === 'resume') {
      command.argument('[id]').option('--all', 'every loan at once: links, and all that agents can use');
    } else command.argument('<id>');
    command.action(async (id: string | undefined, { all = false }: { all?: boolean }) => {
      if (all === (id !== undefined)) throw new Error("Give either a link's id or --all.");
      const context = contextOf(command);
      if (id === undefined) return pauseAll(context, action === 'pause');
      const link = await (await context.service())(linkRoutes[action as keyof typeof actions], { params: { id } });
      context.print(link, linkTable([link]));
    });
  }

  program
    .command('runs')
    .description('show the latest runs, of one link or all')
    .argument('[id]')
    .option('--limit <count>', 'how many', wholeNumber, 50)
    .action(async (link: string | undefined, { limit }: { limit: number }, command: Command) => {
      const context = contextOf(command);
      const runs = await (await context.service())(linkRoutes.runs, { query: { link, limit } });
      context.print(runs, runs.length > 0 ? runTable(runs) : 'No runs yet.');
    });

  program
    .command('ceiling')
    .description('show the lifetime ceilings, or set one')
    .addArgument(new Argument('[name]').choices(['execution', 'generation']))
    .argument('[limit]', 'the new ceiling', wholeNumber)
    .action(async (name: CeilingName, limit: number | undefined, _flags, command: Command) => {
      const context = contextOf(command);
      const api = await context.service();
      const ceilings = await (limit === undefined
        ? api(ceilingRoutes.list)
        : api(ceilingRoutes.set, { params: { name }, body: { limit } }));
      context.print(
        ceilings,
        table(Object.entries(ceilings).map(([each, use]) => [each, `${use.used} of ${use.limit} used`])),
      );
    });
}

async function pauseAll(context: Context, paused: boolean): Promise<void> {
  const reply = await (await context.service())(overviewRoutes.setPause, { body: { paused } });
  context.print(reply, paused ? 'Everything is paused, until "sharelet resume --all".' : 'Everything is resumed.');
}

async function editLink(context: Context, id: string, flags: EditFlags): Promise<void> {
  const api = await context.service();
  const { hold, toolId } = await api(linkRoutes.get, { params: { id } });
  const { inputs: ruleChanges, ...terms } = termsOf(flags);
  const edit = { ...terms, ruleChanges, addRuns: flags.addRuns, addSeconds: flags.extend };
  const confirm =
    hold === 'confirmation' && flags.yes
      ? (await api(linkRoutes.preview, { body: { toolId } })).tool.fingerprint
      : undefined;
  const link = await withConsent(context, flags, (consent) =>
    api(linkRoutes.edit, { params: { id }, body: { ...edit, confirm, ...consent } }),
  );
  context.print(link, linkTable([link]));
}

function linkTable(links: Link[]): string {
  const rows = links.map(({ id, title, holder, status, runsUsed, runsLimit, expiresAt, url }) => [
    id,
    holder ? `${title} (${holder})` : title,
    status,
    `${runsUsed}/${runsLimit}`,
    localTime(expiresAt),
    status === 'closed' ? '' : url,
  ]);
  return table([['ID', 'TITLE', 'STATUS', 'RUNS', 'EXPIRES', 'LINK'], ...rows]);
}

function runTable(runs: RunRecord[]): string {
  const rows = runs.map(({ createdAt, startedAt, endedAt, linkTitle, state, refunded, errorCode, errorDetail }) => [
    localTime(createdAt),
    linkTitle,
    refunded ? `${state}, refunded` : state,
    startedAt && endedAt ? `${endedAt - startedAt} ms` : '',
    errorDetail ?? errorCode ?? '',
  ]);
  return table([['WHEN', 'LINK', 'OUTCOME', 'TOOK', 'ERROR'], ...rows]);
}
