import type { Command } from 'commander';
import { addListCommands } from '../../../platform/cli/name-list.ts';
import { passedServers } from '../contract/routes.ts';

export function addCommands(program: Command): void {
  addListCommands(
    program.command('pass').description('list the servers whose tools agents get through "sharelet mcp"'),
    {
      routes: passedServers,
      argument: '<server>',
      add: ['add', "pass a connected server's tools to agents"],
      remove: ['rm', 'stop passing them'],
    },
  );
}
