import type { Command } from 'commander';
import { type Context, contextOf } from '../../cli/context.ts';
import { localTime, parseJson, repeatable, splitAtEquals } from '../../cli/values.ts';
import { limits } from '../../contract/limits.ts';
import { revealed } from '../../contract/unseen.ts';
import type { Approval } from '../contract/approvals.ts';
import { approvalRoutes } from '../contract/routes.ts';

interface ApproveFlags {
  narrow?: string[];
  digest?: string;
  yes?: boolean;
}

export function addCommands(program: Command): void {
  const approvals = program
    .command('approvals')
    .description('show the requests that wait for you')
    .option('--settled', 'show the latest that no longer wait')
    .action(async ({ settled }: { settled?: boolean }, command: Command) => {
      const context = contextOf(command);
      const requests = await (await context.service())(approvalRoutes.list, {
        query: { show: settled ? 'settled' : 'pending' },
      });
      context.print(requests, requests.map(describe).join('\n\n') || 'Nothing is waiting.');
    });

  approvals
    .command('approve')
    .description('show a request, and approve it')
    .argument('<id>')
    .option('--narrow <NAME=JSON>', 'allow less than was asked, such as runs=3 or public=false', repeatable)
    .option('--digest <digest>', 'approve only if it is the request with this digest')
    .option('--yes', 'do not ask again')
    .action((id: string, flags: ApproveFlags, command: Command) => approve(contextOf(command), id, flags));

  approvals
    .command('deny')
    .description('say no to a request')
    .argument('<id>')
    .action(async (id: string, _flags, command: Command) => {
      const context = contextOf(command);
      const denied = await (await context.service())(approvalRoutes.deny, { params: { id } });
      context.print(denied, describe(denied));
    });
}

async function approve(context: Context, id: string, flags: ApproveFlags): Promise<void> {
  const api = await context.service();
  const params = { id };
  const asked = await api(approvalRoutes.get, { params });
  const changes = (flags.narrow ?? []).map((given) => splitAtEquals(given, '--narrow NAME=JSON'));
  const narrow = Object.fromEntries(changes.map(([name, text]) => [name, parseJson(text)]));
  const shown = describe({ ...asked, action: { ...asked.action, ...narrow } });
  if (!flags.yes && !(await context.confirm(`${shown}\nApprove?`))) {
    throw new Error('Not approved. Where there is no terminal to ask at, add --yes.');
  }
  let approved = await api(approvalRoutes.approve, { params, body: { digest: flags.digest ?? asked.digest, narrow } });
  while (approved.state === 'running') {
    approved = await api(approvalRoutes.get, { params, query: { wait: limits.heldRequestSeconds } });
  }
  context.print(approved, describe(approved));
  if (approved.state === 'failed') process.exitCode = 1;
}

/** Values are JSON, so that none can start a line of its own and pass as ours. */
function describe({ id, title, asker, action, words, state, failure, expiresAt }: Approval): string {
  const lines = [
    title.replace(/[\n\t]/g, ' '),
    ...Object.entries(action).map(([name, value]) => `  ${name}: ${JSON.stringify(value)}`),
    `Asked by ${JSON.stringify(asker.name)}${words ? `, in its own unverified words: ${JSON.stringify(words)}` : ''}`,
    state === 'pending' ? `Until ${localTime(expiresAt)}: sharelet approvals approve ${id}` : `${id}: ${state}`,
    ...(failure ? [failure.replace(/[\n\t]/g, ' ')] : []),
  ];
  return revealed(lines.join('\n'));
}
