import type { Command } from 'commander';
import type { Client } from '../contract/client.ts';
import type { NameListRoutes } from '../doors/contract/name-list.ts';
import { contextOf } from './context.ts';

type Verb = [name: string, description: string];
type ListCommands = { routes: NameListRoutes; argument: string; add: Verb; remove: Verb };

/** Has `list` print a saved list of names, and gives it a subcommand to add one and another to remove one. */
export function addListCommands(list: Command, { routes, argument, ...verbs }: ListCommands): void {
  async function show(command: Command, ask: (api: Client) => Promise<string[]>): Promise<void> {
    const context = contextOf(command);
    const names = await ask(await context.service());
    context.print(names, names.join('\n') || 'None.');
  }
  list.action((_flags, command: Command) => show(command, (api) => api(routes.list)));
  for (const change of ['add', 'remove'] as const) {
    const [verb, description] = verbs[change];
    list
      .command(verb)
      .description(description)
      .argument(argument)
      .action((name: string, _flags, command: Command) =>
        show(command, (api) => api(routes[change], { body: { name } })),
      );
  }
}
