import type { Command } from 'commander';
import { type Context, contextOf } from '../../../platform/cli/context.ts';
import { diffText, requireConsent } from '../../../platform/cli/review.ts';
import { readSecret } from '../../../platform/cli/secret-input.ts';
import { fullPath, repeatable, seconds } from '../../../platform/cli/values.ts';
import { serversCommand } from '../advice.ts';
import { type AllowanceChange, type AllowanceList, allowanceLists } from '../contract/confinement.ts';
import { servers } from '../contract/routes.ts';
import {
  type AllowFlags,
  addAllowFlags,
  allowanceChangeOf,
  describeConfinement,
  networkOption,
  pathList,
} from './confinement.ts';
import { printAdvice, reportServers, serverTable, settled } from './server-report.ts';

interface Flags extends AllowFlags {
  hide?: string[];
  revoke?: string[];
  confined?: boolean;
  startLimit?: number;
  fingerprint?: string;
}

export function addServerCommands(program: Command): void {
  const parent = program
    .command('servers')
    .description('list and manage the connected servers')
    .action(async (_flags, command: Command) => {
      const context = contextOf(command);
      const views = await (await context.service())(servers.list);
      context.print(views, serverTable(views));
      if (!context.json) printAdvice(views);
    });

  function verb(
    name: string,
    description: string,
    act: (context: Context, words: string[], flags: Flags) => Promise<void>,
  ): Command {
    const command = parent.command(name).description(description).argument('<server>');
    return command.action(() => act(contextOf(command), command.args, command.opts()));
  }

  verb('log', 'show what a server printed lately', async (context, [name = '']) => {
    const lines = await (await context.service())(servers.log, { params: { name } });
    const texts = lines.map(({ time, source, text }) => `${new Date(time).toISOString()} ${source.padEnd(8)} ${text}`);
    context.print(lines, texts.join('\n') || 'It has printed nothing.');
  });
  verb('reconnect', 'start a server afresh, ending its runs', async (context, [name = ''], { startLimit }) => {
    const api = await context.service();
    await reportServers(context, [
      await api(servers.reconnect, { params: { name }, body: { startSeconds: startLimit } }),
    ]);
  }).option('--start-limit <time>', 'how long it may take to start, from now on', seconds);
  verb('remove', 'disconnect a server and forget its credentials', async (context, [name = '']) => {
    context.print(await (await context.service())(servers.remove, { params: { name } }), `${name} is removed.`);
  });
  verb(
    'set',
    'give a value that its config file refers to, by hidden prompt or standard input',
    async (context, [name = '', value = '']) => {
      const values = { [value]: await readSecret(`Value for ${value}`) };
      const api = await context.service();
      await reportServers(context, [await api(servers.supply, { params: { name }, body: { values } })]);
    },
  ).argument('<name>');
  verb('approve', 'review a change to how its config file starts it', approve).option(
    '--fingerprint <fingerprint>',
    'approve, without asking, the change that was shown with this',
  );
  addAllowFlags(
    verb(
      'allow',
      "let guests' runs on a server reach more; with no flag, show what is allowed",
      (context, [name = ''], flags) => changeAllowances(context, name, allowanceChangeOf(flags)),
    ),
  );
  verb(
    'restrict',
    "let guests' runs on a server reach less",
    (context, [name = ''], { hide, revoke = [], network, confined }) =>
      restrict(context, name, revoke, { add: { hide }, network, unconfined: confined ? false : undefined }),
  )
    .option('--hide <path>', 'keep a file or folder from it, even if its launch or a link names that', pathList)
    .option('--revoke <path or host>', 'take back an allowance', repeatable)
    .addOption(networkOption())
    .option('--confined', 'take back --unconfined');
  verb('sign-in', 'print the address at which to sign in', async (context, [name = '']) => {
    const reply = await (await context.service())(servers.signIn, { params: { name } });
    context.print(reply, `Open this in a browser on this computer:\n${reply.url}`);
  });
  verb('sign-out', "forget a server's sign-in", async (context, [name = '']) => {
    context.print(await (await context.service())(servers.signOut, { params: { name } }), `Signed out of ${name}.`);
  });
}

async function restrict(context: Context, name: string, revoked: string[], change: AllowanceChange): Promise<void> {
  const { allowances } = await (await context.service())(servers.get, { params: { name } });
  const remove: Record<AllowanceList, string[]> = { read: [], write: [], hosts: [], hide: [] };
  for (const typed of revoked) {
    const entryIn = (list: AllowanceList): string => (list === 'hosts' ? typed.toLowerCase() : fullPath(typed));
    const list = allowanceLists.find((each) => allowances?.[each].includes(entryIn(each)));
    if (!list)
      throw new Error(
        `${typed} is not among the allowances of ${name}. "${serversCommand('allow', name)}" lists them.`,
      );
    remove[list].push(entryIn(list));
  }
  await changeAllowances(context, name, { ...change, remove });
}

async function changeAllowances(context: Context, name: string, change: AllowanceChange): Promise<void> {
  const api = await context.service();
  const isAsking = JSON.stringify(change) === '{"add":{}}';
  const params = { name };
  const server = await settled(
    api,
    await (isAsking ? api(servers.get, { params }) : api(servers.allow, { params, body: change })),
  );
  context.print(server, describeConfinement(server));
  printAdvice([server]);
  if (!isAsking && 'problem' in server) process.exitCode = 1;
}

async function approve(context: Context, [name = '']: string[], flags: Flags): Promise<void> {
  const api = await context.service();
  const server = await api(servers.get, { params: { name } });
  if (server.state !== 'needs_approval') throw new Error(`${name} has no change that waits for approval.`);
  const { before, after, fingerprint } = server.change;
  if (!flags.fingerprint)
    await requireConsent(context, await diffText(before, after), `Start ${name} this way?`, fingerprint);
  const body = { fingerprint: flags.fingerprint ?? fingerprint };
  await reportServers(context, [await api(servers.approve, { params: { name }, body })]);
}
