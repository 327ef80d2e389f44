import { type Command, Option } from 'commander';
import { fullPath, repeatable } from '../../../platform/cli/values.ts';
import { serversCommand } from '../advice.ts';
import { type AllowanceChange, type Blocked, blockedSentence, type NetworkMode } from '../contract/confinement.ts';
import type { ServerView } from '../contract/servers.ts';

export interface AllowFlags {
  read?: string[];
  write?: string[];
  host?: string[];
  network?: NetworkMode;
  unconfined?: boolean;
}

export const pathList = (value: string, earlier?: string[]): string[] => repeatable(fullPath(value), earlier);

export function networkOption(): Option {
  const meaning = 'public addresses and named hosts (default), only the hosts given with --host, or none';
  return new Option('--network <mode>', meaning).choices(['public', 'listed', 'none']);
}

export function addAllowFlags(command: Command): Command {
  return command
    .option('--read <path>', "a file or folder that guests' runs may read", pathList)
    .option('--write <path>', 'one that they may also change', pathList)
    .option('--host <host>', 'a host that they may reach, as example.com, *.example.com or localhost:5432', repeatable)
    .addOption(networkOption())
    .option('--unconfined', 'let them reach all that you can');
}

export function allowanceChangeOf({ read, write, host: hosts, network, unconfined }: AllowFlags): AllowanceChange {
  return { add: { read, write, hosts }, network, unconfined };
}

/** A server's allowances, in a line for each kind. */
export function describeConfinement({ name, confinement, allowances, privateFolder }: ServerView): string {
  const { read = [], write = [], hosts = [], hide = [], network } = allowances ?? {};
  const lists = Object.entries({ 'May read': read, 'May change': write, 'May reach': hosts, Hidden: hide });
  const details = [
    ...lists.filter(([, entries]) => entries.length > 0).map(([label, entries]) => `${label}: ${entries.join(', ')}`),
    `Network: ${network}`,
    `Private folder: ${privateFolder}`,
  ];
  return [`${name} is ${confinement} for guests.`, ...(confinement === 'confined' && allowances ? details : [])].join(
    '\n',
  );
}

/** What the owner must decide, and what confinement has blocked. */
export function confinementAdvice({ name, hold, blocked = [] }: ServerView): string[] {
  return [...(hold ? [hold.message] : []), ...blocked.map((entry) => adviceOn(name, entry))];
}

function adviceOn(server: string, { kind, target, during, isOffered }: Blocked): string {
  const when = { start: ' as it started', trial: ' in your trial', run: ' in a run' }[during];
  const what = blockedSentence([{ kind, target }], when);
  const command = serversCommand('allow', server, kind === 'hosts' ? '--host' : `--${kind}`, target);
  if (isOffered) return `${what} To allow that: ${command}`;
  const caution =
    during === 'run'
      ? 'A guest can choose what is tried, so repeat it with "sharelet try" before you allow it.'
      : "That is code, a credential, much of your home or Sharelet's own data, so allowing it is not suggested.";
  return `${what} ${caution}`;
}
