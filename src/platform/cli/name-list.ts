import type { Command } from 'commander';
import { contextOf } from './context.ts';

type Verb = [name: string, description: string];
type ListCommands = { path: string; argument: string; add: Verb; remove: Verb };

export function addListCommands(list: Command, { path, argument, ...verbs }: ListCommands): void {
  async function show(command: Command, method: string, rest: string, body?: object): Promise<void> {
    const context = contextOf(command);
    const names = await (await context.service())<string[]>(method, path + rest, body);
    context.print(names, names.join('\n') || 'None.');
  }
  list.action((_flags, command: Command) => show(command, 'GET', ''));
  for (const [change, [verb, description]] of Object.entries(verbs)) {
    list
      .command(verb)
      .description(description)
      .argument(argument)
      .action((name: string, _flags, command: Command) => show(command, 'POST', `/${change}`, { name }));
  }
}
