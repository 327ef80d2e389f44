import { Argument, type Command } from 'commander';
import { contextOf, table } from '../../../platform/cli/context.ts';
import { readSecret } from '../../../platform/cli/secret-input.ts';
import { localTime, repeatable, seconds } from '../../../platform/cli/values.ts';
import type { RequestOf } from '../../../platform/contract/route.ts';
import { nameFault, nameMessages } from '../contract/names.ts';
import { requestRoutes, secretRoutes } from '../contract/routes.ts';
import { hasExpired, type SecretView } from '../contract/secrets.ts';

interface RuleFlags {
  /** False for `--no-…`. */
  host?: string[] | false;
  expires?: number | false;
  username?: string | false;
  ask?: boolean;
  tellAgent?: boolean;
  maskOnly?: boolean;
}

export function addCommands(program: Command): void {
  const secret = program.command('secret').description('lend an agent a secret that it never sees');
  secret
    .command('list', { isDefault: true })
    .description('show the names and rules, never the values')
    .action(async (_flags, command: Command) => {
      const context = contextOf(command);
      const views = await (await context.service())(secretRoutes.list);
      const rows = views.map((view) => [view.name, ...termsOf(view)]);
      context.print(views, rows.length > 0 ? table(rows) : 'No secrets yet. "sharelet secret set NAME" adds one.');
    });
  withRuleFlags(
    secret.command('set <name>').description('add or replace one, typed unseen or read from standard input'),
  )
    .option('--exact', "keep a single line's line end too")
    .allowExcessArguments()
    // An unknown `--value=…` would be repeated whole.
    .configureOutput({
      outputError: (text, write) => write(text.replace(/^(error: unknown option '[^=]*)=.*/s, "$1'\n")),
    })
    .action(async (name: string, flags: RuleFlags & { exact?: boolean }, command: Command) => {
      if (command.args.length > 1 || name.includes('=')) {
        throw new Error('Give only the name. Arguments stay in the shell history, so the value is asked for.');
      }
      const context = contextOf(command);
      const params = checked(name);
      const body = { ...rulesOf(flags), value: await readSecret(`Value of ${name}`, flags) };
      const view = await (await context.service())(secretRoutes.set, { params, body });
      context.print(view, savedText(view, body.value));
    });
  withRuleFlags(secret.command('edit <name>').description('change its rules and keep its value')).action(
    async (name: string, flags: RuleFlags, command: Command) => {
      const context = contextOf(command);
      const request = { params: checked(name), body: rulesOf(flags) };
      const view = await (await context.service())(secretRoutes.edit, request);
      context.print(view, savedText(view));
    },
  );
  secret
    .command('rm <name>')
    .description('delete one')
    .action(async (name: string, _flags, command: Command) => {
      const context = contextOf(command);
      const params = checked(name);
      context.print(await (await context.service())(secretRoutes.remove, { params }), `${name} is deleted.`);
    });
  secret
    .command('run')
    .description('run a command with secrets in its environment, and mask its output')
    .usage('NAME... -- COMMAND...')
    .argument('<words...>')
    .option('--agent <name>', 'the agent that runs this, where its process does not show it')
    .action(async (words: string[], { agent }: { agent?: string }, command: Command) => {
      // The parser drops the "--", so the command is counted from the end.
      const length = process.argv.length - process.argv.indexOf('--') - 1;
      if (length < 1 || length >= words.length) throw new Error('Write: sharelet secret run NAME... -- COMMAND...');
      const { runWithSecrets } = await import('./run.ts');
      process.exitCode = await runWithSecrets(
        contextOf(command).paths,
        words.slice(0, -length),
        words.slice(-length),
        agent,
      );
    });
  secret
    .command('phones')
    .description("let an agent's request be answered from anywhere, which keeps the public address open")
    .addArgument(new Argument('<state>').choices(['on', 'off']))
    .action(async (state: string, _flags, command: Command) => {
      const context = contextOf(command);
      const api = await context.service();
      const { fromAnywhere } = await api(requestRoutes.allowPhones, { body: { fromAnywhere: state === 'on' } });
      context.print(
        { fromAnywhere },
        `Requests for secrets can be answered ${fromAnywhere ? 'from anywhere' : 'only on this computer'}.`,
      );
    });
}

function withRuleFlags(command: Command): Command {
  return command
    .option('--host <host>', 'send it only to this host, and give it to no command (repeatable)', repeatable)
    .option('--no-host', 'give it to commands')
    .option('--expires <time>', 'stop lending it after a time such as 12h or 7d', seconds)
    .option('--no-expires', 'lend it until it is deleted')
    .option('--ask', 'ask you before each use')
    .option('--no-ask', 'do not ask')
    .option('--username <text>', 'a user name that goes with it, and is not secret')
    .option('--no-username', 'drop the user name')
    .option('--tell-agent', 'let agents list its name')
    .option('--no-tell-agent', 'leave it out of their list')
    .option('--mask-only', 'mask it, and lend it to nothing')
    .option('--no-mask-only', 'lend it');
}

function rulesOf({
  host,
  expires,
  username,
  ask,
  tellAgent,
  maskOnly,
}: RuleFlags): RequestOf<typeof secretRoutes.edit>['body'] {
  return {
    hosts: host === false ? [] : host?.flatMap((given) => given.split(',')),
    lifeSeconds: expires === false ? null : expires,
    username: username === false ? null : username,
    askEachUse: ask,
    listed: tellAgent,
    maskOnly,
  };
}

/** A value typed in place of a name must not travel in an address. */
function checked(name: string): { name: string } {
  const fault = nameFault(name);
  if (fault) throw new Error(nameMessages[fault]);
  return { name };
}

function savedText(view: SecretView, value = ''): string {
  const warning = view.maskedEverywhere
    ? ''
    : '\nIt is short or common, so it is masked only in the output of commands that use it.';
  const spaces = /^[ \t]|[ \t]$/.test(value) ? '\nIt begins or ends with a space, which is kept.' : '';
  const renewal = hasExpired(view)
    ? `\nIt is not lent. "sharelet secret edit ${view.name} --expires 7d" lends it again.`
    : '';
  return `${view.name} is saved: ${termsOf(view).filter(Boolean).join(', ')}.${warning}${spaces}${renewal}`;
}

function termsOf({ hosts, expiresAt, askEachUse, listed, maskOnly }: SecretView): string[] {
  return [
    maskOnly ? 'only masked' : hosts.length > 0 ? `only for ${hosts.join(' ')}` : 'for commands',
    expiresAt === null ? '' : `${expiresAt > Date.now() ? 'until' : 'expired'} ${localTime(expiresAt)}`,
    askEachUse ? 'asks each time' : '',
    listed ? 'agents see its name' : '',
  ];
}
