import { execFileSync } from 'node:child_process';

/** Every process that is alive. */
export function processes() {
  return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,rss=,stat=,args='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , , state]) => !state.startsWith('Z'))
    .map(([pid, parent, kibibytes, , ...words]) => ({
      pid: Number(pid),
      parent: Number(parent),
      megabytes: (kibibytes * 1024) / 1e6,
      command: words.join(' '),
    }));
}

/** A process, then all its descendants. */
export function familyOf(ancestor, all = processes()) {
  const children = all.filter(({ parent }) => parent === ancestor);
  return [...all.filter(({ pid }) => pid === ancestor), ...children.flatMap(({ pid }) => familyOf(pid, all))];
}

/** Resident sizes, added up. Pages that processes share count once for each. */
export function megabytesWithChildren(ancestor) {
  return familyOf(ancestor).reduce((sum, { megabytes }) => sum + megabytes, 0);
}
