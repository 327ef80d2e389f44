import { execFile } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { promisify } from 'node:util';

export interface ProcessInfo {
  pid: number;
  parent: number;
  /** Orders processes by age, and tells a process from a later one with the same id. */
  started: number;
  /** The executable's path, or its name where that cannot be read. */
  program: string;
  words: string[];
}

type Lookup = (pid: number) => ProcessInfo | undefined;

/** A process and its ancestors, the nearest first. Empty if it has ended, and on Windows. */
export async function lineageOf(pid: number): Promise<ProcessInfo[]> {
  if (process.platform === 'win32') return [];
  const find = process.platform === 'linux' ? readProc : await listWithPs();
  const lineage: ProcessInfo[] = [];
  for (let each = find(pid); each; each = each.parent > 0 ? find(each.parent) : undefined) lineage.push(each);
  return lineage;
}

function readProc(pid: number): ProcessInfo | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // The name stands in brackets, and may hold any character.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (fields[0] === 'Z') return undefined;
    const words = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split(/[\0 ]/).filter(Boolean);
    return {
      pid,
      parent: Number(fields[1]),
      started: Number(fields[19]),
      program: programOf(pid) ?? words[0] ?? '',
      words,
    };
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EPERM', 'EACCES'].includes(String((error as NodeJS.ErrnoException).code)))
      return undefined;
    throw error;
  }
}

function programOf(pid: number): string | undefined {
  try {
    return readlinkSync(`/proc/${pid}/exe`);
  } catch {
    // Another user's process does not show it.
    return undefined;
  }
}

async function listWithPs(): Promise<Lookup> {
  const options = { env: { LC_ALL: 'C', TZ: 'UTC' }, maxBuffer: 64 * 1024 * 1024 };
  return parsePs((await promisify(execFile)('/bin/ps', ['-Awwo', 'pid=,ppid=,lstart=,args='], options)).stdout);
}

/** Reads the output of `ps`. Each program inside a macOS application is reported as that application. */
export function parsePs(listing: string): Lookup {
  const all = new Map<number, ProcessInfo>();
  for (const [, pid, parent, time, line = ''] of listing.matchAll(/^ *(\d+) +(\d+) +(\w.*?:\d\d \d{4}) +(.*)$/gm)) {
    const words = line.split(' ');
    const program = /^\/[^-]*?\.app(?=\/)/.exec(line)?.[0] ?? words[0] ?? '';
    all.set(Number(pid), {
      pid: Number(pid),
      parent: Number(parent),
      started: Date.parse(`${time} UTC`),
      program,
      words,
    });
  }
  return (pid) => all.get(pid);
}
