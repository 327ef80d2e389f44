import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { contextOf } from '../../../platform/cli/context.ts';
import { entryAddress, openBrowser } from '../../../platform/cli/open-console.ts';
import { repeatable } from '../../../platform/cli/values.ts';
import { dryRunRoutes } from '../contract/routes.ts';
import { settingsInVariables } from '../variables.ts';
import { find, locate, rootToSwitchOn } from './find.ts';
import { apply, diff, discard, off, verify } from './review.ts';
import { runInside } from './run.ts';
import { askingFirst, mindingCommands } from './running.ts';
import { counted, describeRun } from './words.ts';

interface OnFlags {
  copy?: boolean;
  unconfined?: boolean;
  allowHost?: string[];
  allowKey?: string[];
  allowNothing?: boolean;
  hide?: string[];
  show?: string[];
  yes?: boolean;
}

export function addCommands(program: Command): void {
  const group = program
    .command('ghost')
    .description('dry runs: let commands change a folder, and apply only what you like')
    .option('--root <folder>', 'the project (default: the current folder)')
    .option('--id <id>', 'one of several dry runs of a folder');
  group
    .command('on')
    .description('begin a dry run, or change what one may do')
    .option('--allow-host <host>', 'reach this host through the proxy, such as *.example.com', repeatable)
    .option('--allow-key <NAME>', 'keep this variable although it looks like a key', repeatable)
    .option('--allow-nothing', 'take back the hosts, keys and paths allowed so far')
    .option('--show <path>', 'let commands read this private file or folder', repeatable)
    .option('--hide <path>', 'hide this file or folder outside the project too', repeatable)
    .option('--copy', 'use a full copy instead of an overlay')
    .option('--unconfined', 'where nothing can confine, accept a copy with no confinement')
    .option('--yes', 'do not ask before ending running commands')
    .action((flags: OnFlags, command: Command) => switchOn(command, flags));
  group
    .command('run')
    .description('run a command in the dry run')
    .argument('<command...>', 'after --')
    .showHelpAfterError('Put -- before the command, as in: sharelet ghost run -- ls -l')
    .action(async (words: string[], _flags, command: Command) => {
      process.exitCode = await runInside(await find(command), words);
    });
  group
    .command('status')
    .description('show what is in force, and what was blocked')
    .action(async (_flags, command: Command) => {
      const { context, api, folder, run } = await locate(command);
      if (!run) return context.print({ root: folder, state: 'off' }, `${folder} has no dry run.`);
      const { changes } = await api(dryRunRoutes.changes, { params: { id: run.id } });
      context.print({ ...run, changes: changes.length }, describeRun(run, changes.length));
    });
  group
    .command('diff')
    .description('show the changes, riskiest first')
    .argument('[paths...]')
    .option('--stat', 'only list them')
    .action(async (paths: string[], flags, command: Command) => diff(await find(command), paths, flags));
  group
    .command('verify')
    .description('run the command in GHOST_RUN_TEST or .ghost-run-test, inside the dry run')
    .option('--yes', 'approve the command for this project')
    .option('--once', 'do not remember the approval')
    .action(async (flags, command: Command) => verify(await find(command), flags));
  group
    .command('apply')
    .description('write changes to the real folder')
    .argument('[paths...]', 'files or folders (default: every change)')
    .option('--yes', 'do not ask, even for a high risk')
    .option('--reviewed <id>', 'also apply this change to a file that you edited first, as "diff" names it', repeatable)
    .action(async (paths: string[], flags, command: Command) =>
      apply(mindingCommands(await find(command), flags), paths, flags),
    );
  group
    .command('undo')
    .description('take back the latest apply')
    .option('--yes', 'do not ask before ending running commands')
    .action(async (flags, command: Command) => {
      const { context, api, params } = mindingCommands(await find(command), flags);
      const outcome = await api(dryRunRoutes.undo, { params });
      context.print(outcome, `Took back ${counted(outcome.restored.length)}.`);
    });
  group
    .command('discard')
    .description('drop every change, and go on from the real folder')
    .option('--yes', 'do not ask')
    .action(async (flags, command: Command) => discard(mindingCommands(await find(command), flags), flags));
  group
    .command('off')
    .description('end the dry run')
    .option('--keep', 'keep its changes for later')
    .addOption(new Option('--discard', 'drop its changes').conflicts('keep'))
    .option('--yes', 'do not ask before ending running commands')
    .action(async (flags, command: Command) => off(mindingCommands(await find(command), flags), flags));
  group
    .command('ui')
    .description('review the changes in a browser')
    .option('--no-open', 'only print the one-time address')
    .action(async (flags: { open: boolean }, command: Command) => {
      const { context, run } = await find(command);
      const url = `${await entryAddress(await context.service())}&to=${encodeURIComponent(`/dry-runs/${run.id}`)}`;
      context.print({ url }, `This address opens the review once:\n${url}`);
      if (flags.open && !context.json) await openBrowser(url);
    });
}

async function switchOn(command: Command, flags: OnFlags): Promise<void> {
  const { root, id } = command.optsWithGlobals<{ root?: string; id?: string }>();
  const missing = flags.hide?.find((path) => !existsSync(path));
  if (missing !== undefined) throw new Error(`There is no ${missing} to hide.`);
  const absent = flags.show?.find((path) => !existsSync(path));
  if (absent !== undefined) throw new Error(`There is no ${absent} to show.`);
  const context = contextOf(command);
  const api = askingFirst(await context.service(), context, flags);
  const chosen = id ? (await find(command)).run : undefined;
  const body = {
    root: chosen?.root ?? (root ? resolve(root) : await rootToSwitchOn(api)),
    scope: chosen?.scope,
    ...settingsInVariables(),
    ...(flags.copy && { copy: true }),
    unconfined: flags.unconfined,
    hide: flags.hide?.map((path) => resolve(path)),
  };
  let run = await api(dryRunRoutes.start, { body });
  const { allowHost = [], allowKey = [], show = [], allowNothing } = flags;
  const asked = { hosts: allowHost, keys: allowKey, paths: show.map((path) => resolve(path)) };
  const params = { id: run.id };
  if (allowNothing) run = await api(dryRunRoutes.setAllowed, { params, body: asked });
  else if (allowHost.length + allowKey.length + show.length > 0)
    run = await api(dryRunRoutes.changeAllowed, { params, body: { add: asked } });
  const later = show.length > 0 && run.busy ? 'Commands will see that once all that is running has ended.\n' : '';
  context.print(
    run,
    `${describeRun(run)}\n\n${later}Only what you start with "sharelet ghost run -- COMMAND" is in the dry run.`,
  );
}
