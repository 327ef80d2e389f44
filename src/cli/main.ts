#!/usr/bin/env node
import { Command, Option } from 'commander';
import { version } from '../core/install.ts';
import { messageOf, Refusal } from '../protocol/errors.ts';
import { addAgentCommands } from './commands/agents.ts';
import { addApprovalCommands } from './commands/approvals.ts';
import { addAuditCommands } from './commands/audit.ts';
import { addBellCommands } from './commands/bell.ts';
import { addConnectCommands } from './commands/connect.ts';
import { addGhostCommands } from './commands/ghost.ts';
import { addHermesCommands } from './commands/hermes.ts';
import { addImageCommands } from './commands/images.ts';
import { addLinkCommands } from './commands/links.ts';
import { addPasskeyCommands } from './commands/passkeys.ts';
import { addRelayCommand } from './commands/relay.ts';
import { addSecretCommands } from './commands/secrets.ts';
import { addServiceCommands } from './commands/service.ts';
import { addShareCommands } from './commands/share.ts';
import { addTabsCommands } from './commands/tabs.ts';
import { addUpkeepCommands } from './commands/upkeep.ts';
import { inert } from './context.ts';

const program = new Command('sharelet')
  .description('Share a tool on your computer as a link that anyone can use in a browser.')
  .version(version)
  .addOption(new Option('--data-dir <folder>', 'where Sharelet keeps its data').env('SHARELET_DATA_DIR'))
  .option('--profile <name>', "use this Hermes profile's data")
  .option('--json', 'print JSON for scripts')
  .configureHelp({ showGlobalOptions: true });

addServiceCommands(program);
addConnectCommands(program);
addShareCommands(program);
addLinkCommands(program);
addSecretCommands(program);
addImageCommands(program);
addGhostCommands(program);
addAgentCommands(program);
addApprovalCommands(program);
addPasskeyCommands(program);
addAuditCommands(program);
addBellCommands(program);
addUpkeepCommands(program);
addTabsCommands(program);
addHermesCommands(program);
addRelayCommand(program);

try {
  await program.parseAsync();
} catch (error) {
  const body = error instanceof Refusal ? error.body : { error: { code: 'failed', message: messageOf(error) } };
  if (program.opts().json) console.log(JSON.stringify(body));
  console.error(`sharelet: ${inert(body.error.message)}`);
  process.exitCode = 1;
}
