import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import type { Side } from '../contract/changes.ts';

/** What is at a path. Where nothing is, there is no entry. */
export interface Entry extends Omit<Side, 'kind'> {
  kind: Side['kind'] | 'unreadable';
  hash?: string;
  /** For a file whose bytes change while its sense does not. */
  meaning?: string;
  /** It begins as a SQLite database does. */
  isDatabase?: boolean;
}

/** What cannot be read is the same as nothing else, so it never passes for unchanged. */
export function isSame(a: Entry | undefined, b: Entry | undefined): boolean {
  if (!a || !b) return a === b;
  if (a.kind === 'unreadable') return false;
  const hasSameContent = a.hash === b.hash || (a.meaning !== undefined && a.meaning === b.meaning);
  return a.kind === b.kind && a.mode === b.mode && a.target === b.target && hasSameContent;
}

/** A text that changes with the entry's kind, permissions or content. */
export function fingerprintOf(entry: Entry | undefined): string {
  return entry ? `${entry.kind} ${entry.mode ?? ''} ${entry.hash ?? entry.target ?? ''}` : '';
}

export function isFolder(entry: Entry | undefined): boolean {
  return entry?.kind === 'folder';
}

export function fileEntry(bytes: Buffer, mode: number | undefined): Entry {
  return { kind: 'file', mode, bytes: bytes.length, hash: createHash('sha256').update(bytes).digest('base64url') };
}

/** The part of an entry that the API shows. */
export function sideOf(entry: Entry | undefined): Side | undefined {
  if (!entry) return undefined;
  const { kind, mode, bytes, target } = entry;
  return { kind: kind === 'unreadable' ? 'special' : kind, mode, bytes, target };
}

/** The file's time of change, from what `stampOf` gave. */
export function timeInStamp(stamp: string): number {
  return Number(stamp.split(' ')[2] ?? 0);
}

/** Changes whenever the file does. No program can set the time in it. */
export function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
}
