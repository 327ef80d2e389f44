import { Argument, type Command } from 'commander';
import { type BellStatus, bellChannels, noticeKinds } from '../contract/bell.ts';
import { contextOf, table } from '../../../platform/cli/context.ts';

const switches = [...bellChannels, ...noticeKinds];

export function addBellCommands(program: Command): void {
  const bell = program
    .command('bell')
    .description('show how and when Sharelet calls you')
    .action((_flags, command: Command) => show(command, 'GET', '/bell'));
  for (const change of ['mute', 'unmute']) {
    bell
      .command(change)
      .description(`${change} channels, or kinds of news`)
      .addArgument(new Argument('<names...>').choices(switches))
      .action((names: string[], _flags, command: Command) => show(command, 'PATCH', '/bell', { [change]: names }));
  }
  bell
    .command('webhook')
    .description('also send each ring to an address, such as an ntfy topic')
    .argument('<url>', 'or "off"')
    .action((url: string, _flags, command: Command) =>
      show(command, 'PATCH', '/bell', { webhook: url === 'off' ? null : url }),
    );
  bell
    .command('test')
    .description('ring now')
    .action((_flags, command: Command) => show(command, 'POST', '/bell/test'));
}

async function show(command: Command, method: string, path: string, body?: object): Promise<void> {
  const context = contextOf(command);
  const status = await (await context.service())<BellStatus>(method, path, body);
  const failures: Record<string, string | undefined> = status.failures;
  const rows = switches.map((name) => [
    name,
    status.muted.includes(name) ? 'muted' : name === 'webhook' ? (status.webhook ?? 'none') : 'on',
    failures[name] ?? '',
  ]);
  context.print(status, table(rows));
}
