import { Argument, type Command } from 'commander';
import { contextOf } from '../../../platform/cli/context.ts';

export function addCommands(program: Command): void {
  program
    .command('doctor')
    .description('name each problem, with its remedy; nothing is started or changed')
    .action(async (_flags, command: Command) => {
      const context = contextOf(command);
      const { examine } = await import('./doctor.ts');
      const { running, findings } = await examine(context.paths);
      const lines = findings.map(({ problem, remedy }) => `✗ ${problem}\n  ${remedy}`);
      if (findings.length === 0) lines.push('No problems found.');
      if (!running) lines.push('Sharelet is not running, so only this installation and its data folder were checked.');
      context.print({ running, findings }, lines.join('\n'));
      if (findings.length > 0) process.exitCode = 1;
    });

  program
    .command('backup')
    .description('copy the data folder to a new one; safe while the service runs')
    .argument('<folder>', 'a new or empty folder')
    .action(async (folder: string, _flags, command: Command) => {
      const context = contextOf(command);
      const { backUp } = await import('./backup.ts');
      const { dataDir, leftOut } = await backUp(context.paths, folder);
      context.print(
        { folder: dataDir, ...(leftOut.length > 0 && { leftOut }) },
        `Saved to ${dataDir}. It holds your keys and secrets, so keep it private.\nIt opens as a data folder, with every loan paused.${leftOut.map((line) => `\n${line}`).join('')}`,
      );
    });

  program
    .command('autostart')
    .description('show or set whether the service starts when you log in')
    .addArgument(new Argument('[setting]').choices(['on', 'off']))
    .action(async (setting: 'on' | 'off' | undefined, _flags, command: Command) => {
      const context = contextOf(command);
      const { autostartFor } = await import('./autostart.ts');
      const autostart = autostartFor(context.paths);
      if (setting) autostart[setting]();
      const state = autostart.state();
      const words = {
        on: `Sharelet starts when you log in, through ${autostart.file}.`,
        off: 'Sharelet does not start when you log in.',
        stale: `${autostart.file} starts another Node.js or another copy of Sharelet. Run "sharelet autostart on".`,
      };
      context.print({ on: state !== 'off', stale: state === 'stale', file: autostart.file }, words[state]);
    });
}
