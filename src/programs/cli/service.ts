import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import { findService } from '../../platform/cli/connection.ts';
import { type Context, contextOf, table } from '../../platform/cli/context.ts';
import { entryAddress, openBrowser } from '../../platform/cli/open-console.ts';
import { port, wholeNumber } from '../../platform/cli/values.ts';
import type { Client } from '../../platform/contract/client.ts';
import { messageOf } from '../../platform/contract/errors.ts';
import { serviceRoutes } from '../../platform/doors/contract/routes.ts';
import type { ServiceOptions } from '../../platform/options.ts';
import { features } from '../features.ts';

type StartFlags = Omit<ServiceOptions, 'dataDir'> & { open: boolean };

export function addCommands(program: Command): void {
  program
    .command('start')
    .description('run the service in this terminal and open the console')
    .option('--port <port>', "the console's port (default: 9271; 0 picks one)", port)
    .option('--guest-port <port>', "the guests' port (default: 9272; 0 picks one)", port)
    .option('--no-open', 'do not open a browser')
    .option('--execution-limit <runs>', 'lifetime ceiling on all runs; it is remembered', wholeNumber)
    .option('--generation-limit <images>', 'lifetime ceiling on generated images; it is remembered', wholeNumber)
    .addOption(
      new Option('--cloudflared <file>', 'your own cloudflared, instead of the download').env('SHARELET_CLOUDFLARED'),
    )
    .option('--public-origin <url>', 'an address of your own that forwards to the guest port')
    .option('--relay-url <url>', 'your own relay, for links that last')
    .addOption(new Option('--for-hermes <folder>', 'serve this profile, and end after its last process').hideHelp())
    .action((flags: StartFlags, command: Command) => start(contextOf(command), flags));

  program
    .command('open')
    .description('open the console in a browser')
    .option('--no-open', 'only print the one-time address')
    .action(async (flags: { open: boolean }, command: Command) => {
      const context = contextOf(command);
      const url = await entryAddress(await context.service());
      context.print({ url }, `This address opens the console once:\n${url}`);
      if (flags.open && !context.json) await openBrowser(url);
    });

  program
    .command('status')
    .description('say whether the service is running, and where')
    .action((_flags, command: Command) => status(contextOf(command)));

  program
    .command('stop')
    .description('stop the service; links work again when it starts')
    .action((_flags, command: Command) => stop(contextOf(command)));
}

async function start(context: Context, { open, ...options }: StartFlags): Promise<void> {
  const [{ startService }, { FolderInUse }] = await Promise.all([
    import('../service/service.ts'),
    import('../../platform/store/lock.ts'),
  ]);
  // A write past a file size limit must fail like one to a full disk. Node ignores this signal, but a library resets it.
  process.on('SIGXFSZ', () => {});
  const signalled = Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal)));
  const saved = await Promise.all(features.map(({ startFlags }) => startFlags?.(context.paths, options)));
  const settings: Partial<ServiceOptions> = Object.assign({}, ...saved);
  const service = await startService({ ...settings, ...options, dataDir: context.paths.dataDir }).catch(
    async (error) => {
      if (!(error instanceof FolderInUse)) throw error;
      const running = await waitForOtherService(context);
      if (running && open) await openBrowser(await entryAddress(running));
      throw new Error(
        `Sharelet is already running for ${context.paths.dataDir}. Use "sharelet open" or "sharelet stop".`,
      );
    },
  );
  const { console: consoleOrigin, guest } = service.origins;
  // Output that is not a terminal may be a log, which is no place for a ticket.
  const entry = process.stdout.isTTY ? service.entry.issueAddress() : `the address in ${service.entry.file}`;
  context.print(
    { console: consoleOrigin, guest },
    `Sharelet is running. Ctrl-C stops it.\nTo enter the console, open ${entry}`,
  );
  if (open) await openBrowser(service.entry.issueAddress());
  const lost = service.folderLost.then(() => {
    throw new Error(`Sharelet has stopped, since ${context.paths.stateDir} was moved or deleted.`);
  });
  // Whatever fails here, the process must end: that is what closes its ports and ends its children.
  await Promise.race([signalled, service.stopRequested, lost])
    .finally(service.stop)
    .catch((error) => {
      console.error(messageOf(error));
      process.exitCode = 1;
    });
  process.exit();
}

/** The folder is locked a moment before its service answers. */
async function waitForOtherService({ paths }: Context): Promise<Client | undefined> {
  for (let tries = 0; tries < 100; tries++, await sleep(100)) {
    const running = await findService(paths);
    if (running) return running;
  }
  return undefined;
}

async function status(context: Context): Promise<void> {
  const api = await findService(context.paths);
  if (!api) {
    const { staysLocked } = await import('../../platform/store/lock.ts');
    if (staysLocked(context.paths.lock, 0)) {
      throw new Error('Sharelet is running, but does not answer. If that lasts, run "sharelet stop".');
    }
    context.print({ running: false }, 'Sharelet is not running.');
    process.exitCode = 1;
    return;
  }
  const service = await api(serviceRoutes.status);
  const added = await Promise.all(features.flatMap((feature) => feature.status?.(api) ?? []));
  context.print(
    Object.assign({ running: true }, service, ...added.map(({ facts }) => facts)),
    table([
      ['Running', `Sharelet ${service.version}, process ${service.pid}`],
      ['Console', service.console],
      ['Guests', service.guest],
      ...added.map(({ row }) => row),
      ['Data', service.dataDir],
    ]),
  );
}

async function stop(context: Context): Promise<void> {
  const { stopService } = await import('../../platform/cli/stop.ts');
  const stopped = await stopService(context.paths);
  context.print({ stopped }, stopped ? 'Sharelet has stopped.' : 'Sharelet is not running.');
}
