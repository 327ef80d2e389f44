import { Argument, type Command } from 'commander';
import { contextOf, table } from '../../../platform/cli/context.ts';
import type { Client } from '../../../platform/contract/client.ts';
import { type BellStatus, type BellSwitch, bellSwitches } from '../contract/bell.ts';
import { bell } from '../contract/routes.ts';

export function addCommands(program: Command): void {
  const parent = program
    .command('bell')
    .description('show how and when Sharelet calls you')
    .action((_flags, command: Command) => show(command, (api) => api(bell.status)));
  for (const change of ['mute', 'unmute']) {
    parent
      .command(change)
      .description(`${change} channels, or kinds of news`)
      .addArgument(new Argument('<names...>').choices(bellSwitches))
      .action((names: BellSwitch[], _flags, command: Command) =>
        show(command, (api) => api(bell.change, { body: { [change]: names } })),
      );
  }
  parent
    .command('webhook')
    .description('also send each ring to an address, such as an ntfy topic')
    .argument('<url>', 'or "off"')
    .action((url: string, _flags, command: Command) =>
      show(command, (api) => api(bell.change, { body: { webhook: url === 'off' ? null : url } })),
    );
  parent
    .command('test')
    .description('ring now')
    .action((_flags, command: Command) => show(command, (api) => api(bell.test)));
}

async function show(command: Command, ask: (api: Client) => Promise<BellStatus>): Promise<void> {
  const context = contextOf(command);
  const status = await ask(await context.service());
  const failures: Record<string, string | undefined> = status.failures;
  const rows = bellSwitches.map((name) => [
    name,
    status.muted.includes(name) ? 'muted' : name === 'webhook' ? (status.webhook ?? 'none') : 'on',
    failures[name] ?? '',
  ]);
  context.print(status, table(rows));
}
