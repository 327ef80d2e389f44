import type { Command } from 'commander';
import { addListCommands } from '../../../platform/cli/name-list.ts';
import { gatedTools } from '../contract/routes.ts';

export function addCommands(program: Command): void {
  addListCommands(program.command('gate').description('list the tools that need your approval for each call'), {
    routes: gatedTools,
    argument: '<tool>',
    add: ['add', "ask before each call of a tool: the agent's name for it or server/tool, with * for any text"],
    remove: ['rm', 'stop asking'],
  });
}
