import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { contextOf } from '../../../platform/cli/context.ts';
import { rememberedHome } from '../../../platform/hermes/manifest.ts';
import { currentHome, dataDirOf, homeOfProfile, rootOf } from '../../../platform/hermes/profile.ts';
import { defaultDataDir, pathsIn } from '../../../platform/system/paths.ts';

const HOME_FLAG = ['--home <folder>', "the profile's folder (default: HERMES_HOME, or ~/.hermes)"] as const;

export function addCommands(program: Command): void {
  const hermes = program.command('hermes').description('add Sharelet to Hermes Agent, or take it out');
  hermes
    .command('install')
    .description('put the plugin in a profile and enable it; also updates it')
    .option(...HOME_FLAG)
    .action(async (_flags, command: Command) => {
      const home = homeOf(command);
      const { install } = await import('../install.ts');
      const installed = install(home, chosenDataDir(command, home));
      const { retireOutdatedService } = await import('../updates.ts');
      const outdated = await retireOutdatedService(pathsIn(installed.dataDir));
      const lines = [
        `Installed and enabled the plugin in ${home}. Its data is in ${installed.dataDir}.`,
        installed.replaced && `The plugin that had this name is now in ${installed.replaced}.`,
        outdated && `${outdated.problem} ${outdated.remedy}`,
        'Start Hermes, or restart it, and type /sharelet.',
      ];
      contextOf(command).print(installed, lines.filter(Boolean).join('\n'));
    });
  hermes
    .command('uninstall')
    .description('disable and remove the plugin, and keep its data')
    .option(...HOME_FLAG)
    .action(async (_flags, command: Command) => {
      const home = homeOf(command);
      (await import('../install.ts')).uninstall(home);
      const dataDir = dataDirOf(home);
      contextOf(command).print({ home, dataDir }, `Removed the plugin. Restart Hermes. The data stays in ${dataDir}.`);
    });
}

function homeOf(command: Command): string {
  const { home, profile } = command.optsWithGlobals<{ home?: string; profile?: string }>();
  if (home && profile) throw new Error('Give either --home or --profile.');
  if (home) return resolve(home.replace(/^~(?=[\\/]|$)/, homedir()));
  if (profile) return homeOfProfile(profile);
  if (existsSync(currentHome())) return currentHome();
  throw new Error(`There is no Hermes profile in ${currentHome()}. Run Hermes once, or give its folder with --home.`);
}

/** The default profile takes over what Sharelet has done alone, since the command line follows that profile. */
function chosenDataDir(command: Command, home: string): string | undefined {
  const { dataDir, profile } = command.optsWithGlobals<{ dataDir?: string; profile?: string }>();
  if (profile) return undefined;
  const paths = pathsIn(dataDir || defaultDataDir());
  const owner = rememberedHome(paths) ?? home;
  if (dataDir && owner !== home) throw new Error(`${paths.dataDir} belongs to the profile in ${owner}.`);
  const isFirstUse = home === rootOf(currentHome()) && !existsSync(pathsIn(dataDirOf(home)).database);
  return dataDir || (isFirstUse && owner === home && existsSync(paths.database)) ? paths.dataDir : undefined;
}
