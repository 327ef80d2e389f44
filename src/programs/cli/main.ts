#!/usr/bin/env node
import { Command, Option } from 'commander';
import { inert } from '../../platform/cli/context.ts';
import { messageOf, Refusal } from '../../platform/contract/errors.ts';
import type { Commands } from '../../platform/definition.ts';
import { version } from '../../platform/system/install.ts';
import { features } from '../features.ts';

const program = new Command('sharelet')
  .description('Share a tool on your computer as a link that anyone can use in a browser.')
  .version(version)
  .addOption(new Option('--data-dir <folder>', 'where Sharelet keeps its data').env('SHARELET_DATA_DIR'))
  .option('--profile <name>', "use this Hermes profile's data")
  .option('--json', 'print JSON for scripts')
  .configureHelp({ showGlobalOptions: true });

const commands: Commands[] = [
  { names: ['start', 'open', 'status', 'stop'], load: () => import('./service.ts') },
  ...features.flatMap((feature) => feature.commands ?? []),
  { names: ['mcp', 'agents', 'features'], load: () => import('../../platform/agents/cli/index.ts') },
  { names: ['approvals'], load: () => import('../../platform/approvals/cli/index.ts') },
  { names: ['passkeys'], load: () => import('../../platform/passkeys/cli/index.ts') },
  { names: ['audit'], load: () => import('../../platform/ledger/cli/index.ts') },
  { names: ['doctor', 'backup', 'autostart'], load: () => import('./upkeep/commands.ts') },
];

// Help, and the hint after a mistyped name, need every command.
const [typed = ''] = program.parseOptions(process.argv.slice(2)).operands;
const meant = commands.find(({ names }) => names.includes(typed));
for (const { load } of meant ? [meant] : commands) (await load()).addCommands(program, features);

try {
  await program.parseAsync();
} catch (error) {
  const body = error instanceof Refusal ? error.body : { error: { code: 'failed', message: messageOf(error) } };
  if (program.opts().json) console.log(JSON.stringify(body));
  console.error(`sharelet: ${inert(body.error.message)}`);
  process.exitCode = 1;
}
