import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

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

/** The id here of a process that knows itself by another, in the namespace that its `/proc/self/ns/pid` names. */
export function hostPidOf(pid, namespace) {
  if (!namespace || namespace === readlinkSync('/proc/self/ns/pid')) return pid;
  function isIt(name) {
    try {
      const innermost = /^NSpid:.*\t(\d+)$/m.exec(readFileSync(`/proc/${name}/status`, 'utf8'))[1];
      return Number(innermost) === pid && readlinkSync(`/proc/${name}/ns/pid`) === namespace;
    } catch {
      // It has ended, or is another user's.
      return false;
    }
  }
  return readdirSync('/proc').map(Number).filter(Boolean).find(isIt);
}

/** Resident sizes, added up. Pages that processes share count once for each. */
export function megabytesWithChildren(ancestor) {
  return familyOf(ancestor).reduce((sum, { megabytes }) => sum + megabytes, 0);
}
