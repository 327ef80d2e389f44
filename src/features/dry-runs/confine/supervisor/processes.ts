import { readdirSync, readFileSync } from 'node:fs';

export interface Process {
  pid: number;
  parent: number;
  session: number;
  isZombie: boolean;
}

/** Every process of the namespace but this one and process 1. One that has just gone is `undefined`. */
export function otherProcesses(): (Process | undefined)[] {
  const pids = readdirSync('/proc').map(Number);
  return pids
    .filter((pid) => pid > 1 && pid !== process.pid)
    .map((pid) => {
      const fields = /\) (\S) (\d+) \d+ (\d+) [^)]*$/.exec(read(pid, 'stat'));
      if (!fields) return undefined;
      return { pid, isZombie: fields[1] === 'Z', parent: Number(fields[2]), session: Number(fields[3]) };
    });
}

/** The command lines of those whose parents have gone. */
export function backgroundCommands(leaders: number[]): string[] {
  const orphans = otherProcesses()
    .filter((each) => each !== undefined)
    .filter(({ pid, parent, isZombie }) => [1, process.pid].includes(parent) && !isZombie && !leaders.includes(pid));
  return orphans.map(({ pid }) => read(pid, 'cmdline').replaceAll('\0', ' ').trim()).filter(Boolean);
}

/** A command and all that it has started, also in groups and sessions of their own. */
export function familyOf(leader: number): number[] {
  const all = otherProcesses().filter((each) => each !== undefined);
  const family = new Set([leader]);
  for (const member of family) {
    for (const { pid, parent, session } of all) if (parent === member || session === member) family.add(pid);
  }
  return [...family];
}

function read(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch (error) {
    if (['ENOENT', 'ESRCH'].includes((error as NodeJS.ErrnoException).code ?? '')) return '';
    throw error;
  }
}
