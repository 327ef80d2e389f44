import { holdsCredential } from '../../../platform/vault/credential-names.ts';
import type { Hunk } from '../contract/changes.ts';

const knownKey =
  /AKIA[0-9A-Z]{16}|-----BEGIN [A-Z ]{0,20}PRIVATE KEY|\bsk-[\w-]{20}|\bgh[pousr]_\w{30}|github_pat_\w{20}/i;
/** A name that is given a quoted text, or a bare word with a digit in it. */
const assignment =
  /(?<![\w-])([\w-]+)(?=["']?\s{0,4}[:=]\s{0,4}(?:["'][^"'\s]{6}|(?=[\w+/-]{0,40}\d)[\w+/-]{6,200}\s*$))/g;

/** What a file's added and removed lines say. */
export interface TextFacts {
  lines: { added: number; removed: number };
  addsSecret: boolean;
}

/** Whether the line holds a key of a known form, or assigns a value to a name that suggests a credential. */
export function looksSecret(line: string): boolean {
  return knownKey.test(line) || (line.match(assignment) ?? []).some(holdsCredential);
}

export function factsOf(hunks: Hunk[]): TextFacts {
  const lines = hunks.flatMap((hunk) => hunk.lines);
  const added = lines.filter((line) => line.startsWith('+'));
  const removed = lines.filter((line) => line.startsWith('-')).length;
  return { lines: { added: added.length, removed }, addsSecret: added.some(looksSecret) };
}
