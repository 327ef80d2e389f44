import type { Command } from 'commander';
import { addConnectCommand } from './connect.ts';
import { addHeldCommands } from './held.ts';
import { addServerCommands } from './servers.ts';

export function addCommands(program: Command): void {
  addConnectCommand(program);
  addServerCommands(program);
  addHeldCommands(program);
}
