import type { Command } from 'commander';
import { addLinkCommands } from './links.ts';
import { addShareCommands } from './share.ts';

export function addCommands(program: Command): void {
  addShareCommands(program);
  addLinkCommands(program);
}
