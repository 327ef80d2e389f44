#!/usr/bin/env node
import { Command, Option } from 'commander';
import { version } from '../../platform/system/install.ts';
import { messageOf, Refusal } from '../../platform/contract/errors.ts';
import { addAgentCommands } from '../../platform/agents/cli/index.ts';
import { addApprovalCommands } from '../../platform/approvals/cli/index.ts';
import { addAuditCommands } from '../../platform/ledger/cli/index.ts';
import { addBellCommands } from '../../features/bell/cli/index.ts';
import { addConnectCommands } from '../../features/servers/cli/connect.ts';
import { addGhostCommands } from '../../features/dry-runs/cli/index.ts';
import { addHermesCommands } from '../../features/hermes/cli/index.ts';
import { addImageCommands } from '../../features/images/cli/index.ts';
import { addLinkCommands } from '../../features/links/cli/links.ts';
import { addPasskeyCommands } from '../../platform/passkeys/cli/index.ts';
import { addRelayCommand } from '../../features/reach/cli/index.ts';
import { addSecretCommands } from '../../features/secrets/cli/index.ts';
import { addServiceCommands } from './service.ts';
import { addShareCommands } from '../../features/links/cli/share.ts';
import { addTabsCommands } from '../../features/tabs/cli/index.ts';
import { addUpkeepCommands } from './upkeep/commands.ts';
import { inert } from '../../platform/cli/context.ts';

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
