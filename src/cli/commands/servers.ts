import type { Command } from 'commander';
import { type LogLine, type ServerView, serverPath } from '../../protocol/servers.ts';
import { type Context, contextOf } from '../context.ts';
import { diffText, requireConsent } from '../review.ts';
import { readSecret } from '../secret-input.ts';
import { printAdvice, reportServers, serverTable } from '../server-report.ts';
import { seconds } from '../values.ts';

interface Flags {
  startLimit?: number;
  fingerprint?: string;
}

export function addServerCommands(program: Command): void {
  const servers = program
    .command('servers')
    .description('list and manage the connected servers')
    .action(async (_flags, command: Command) => {
      const context = contextOf(command);
      const views = await (await context.service())<ServerView[]>('GET', '/servers');
      context.print(views, serverTable(views));
      if (!context.json) printAdvice(views);
    });

  function verb(
    name: string,
    description: string,
    act: (context: Context, words: string[], flags: Flags) => Promise<void>,
  ): Command {
    const command = servers.command(name).description(description).argument('<server>');
    return command.action(() => act(contextOf(command), command.args, command.opts()));
  }

  verb('log', 'show what a server printed lately', async (context, [name = '']) => {
    const lines = await (await context.service())<LogLine[]>('GET', `${serverPath(name)}/log`);
    const texts = lines.map(({ time, source, text }) => `${new Date(time).toISOString()} ${source.padEnd(8)} ${text}`);
    context.print(lines, texts.join('\n') || 'It has printed nothing.');
  });
  verb('reconnect', 'start a server afresh, ending its runs', (context, [name = ''], { startLimit }) =>
    act(context, name, 'reconnect', { startSeconds: startLimit }),
  ).option('--start-limit <time>', 'how long it may take to start, from now on', seconds);
  verb('remove', 'disconnect a server and forget its credentials', async (context, [name = '']) => {
    context.print(await (await context.service())('DELETE', serverPath(name)), `${name} is removed.`);
  });
  verb(
    'set',
    'give a value that its config file refers to, by hidden prompt or standard input',
    async (context, [name = '', value = '']) =>
      act(context, name, 'values', { values: { [value]: await readSecret(`Value for ${value}`) } }),
  ).argument('<name>');
  verb('approve', 'review a change to how its config file starts it', approve).option(
    '--fingerprint <fingerprint>',
    'approve, without asking, the change that was shown with this',
  );
  verb('sign-in', 'print the address at which to sign in', async (context, [name = '']) => {
    const reply = await (await context.service())<{ url: string }>('POST', `${serverPath(name)}/sign-in`, {});
    context.print(reply, `Open this in a browser on this computer:\n${reply.url}`);
  });
  verb('sign-out', "forget a server's sign-in", async (context, [name = '']) => {
    context.print(
      await (await context.service())('POST', `${serverPath(name)}/sign-out`, {}),
      `Signed out of ${name}.`,
    );
  });
}

async function act(context: Context, name: string, action: string, body: object): Promise<void> {
  const api = await context.service();
  await reportServers(context, [await api('POST', `${serverPath(name)}/${action}`, body)]);
}

async function approve(context: Context, [name = '']: string[], flags: Flags): Promise<void> {
  const server = await (await context.service())<ServerView>('GET', serverPath(name));
  if (server.state !== 'needs_approval') throw new Error(`${name} has no change that waits for approval.`);
  const { before, after, fingerprint } = server.change;
  if (!flags.fingerprint)
    await requireConsent(context, await diffText(before, after), `Start ${name} this way?`, fingerprint);
  await act(context, name, 'approve', { fingerprint: flags.fingerprint ?? fingerprint });
}
