import { resolve } from 'node:path';
import type { Command } from 'commander';
import { contextOf, table } from '../../../platform/cli/context.ts';
import type { Client } from '../../../platform/contract/client.ts';
import { agentRoutes, ownerRoutes as routes } from '../contract/routes.ts';
import type { TabsStatus } from '../contract/tabs.ts';

export function addCommands(program: Command): void {
  const tabs = program
    .command('tabs')
    .description('list the paired browsers and the folders from which agents may upload')
    .action((_flags, command: Command) => show(command, (api) => api(routes.status)));
  tabs
    .command('pair')
    .description('get a code that pairs one browser')
    .action(async (_flags, command: Command) => {
      const context = contextOf(command);
      const api = await context.service();
      const { extensionFolder } = await api(routes.status);
      const pairing = await api(routes.startPairing);
      const steps = [
        `1. At chrome://extensions, switch on Developer mode, press "Load unpacked" and pick ${extensionFolder}`,
        `2. In the extension's options, enter the address ${pairing.address} and the code ${pairing.code}`,
      ];
      context.print({ ...pairing, extensionFolder }, steps.join('\n'));
    });
  tabs
    .command('unpair')
    .description('shut a browser out')
    .argument('<id>')
    .action((id: string, _flags, command: Command) => show(command, (api) => api(routes.unpair, { params: { id } })));
  const uploads = tabs.command('uploads').description('name the folders from which agents may upload');
  uploads
    .command('add')
    .description('let agents upload the files in a folder, and below it')
    .argument('<folder>')
    .action((folder: string, _flags, command: Command) =>
      show(command, (api) => api(routes.addUploadFolder, { body: { folder: resolve(folder) } })),
    );
  uploads
    .command('rm')
    .description('take that back')
    .argument('<folder>')
    .action((folder: string, _flags, command: Command) =>
      show(command, (api) => api(routes.removeUploadFolder, { query: { folder: resolve(folder) } })),
    );
}

/** Names the hosts of an agent's own interface, which are then never lent. */
export async function addOwnHosts(agentApi: Client, hosts: string): Promise<void> {
  await agentApi(agentRoutes.addOwnHosts, { body: { hosts } });
}

async function show(command: Command, ask: (api: Client) => Promise<TabsStatus>): Promise<void> {
  const context = contextOf(command);
  const status = await ask(await context.service());
  const rows = status.browsers.map(({ id, name, connectedAt, chosen }) => [
    id,
    name,
    (connectedAt ? 'connected' : 'away') + (chosen ? ', chosen' : ''),
  ]);
  const browsers =
    rows.length > 0
      ? table([['ID', 'BROWSER', 'STATUS'], ...rows])
      : 'No browser is paired. "sharelet tabs pair" starts.';
  context.print(status, `${browsers}\nUpload folders: ${status.uploadFolders.join(', ') || 'none'}`);
}
