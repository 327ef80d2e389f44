import { shellQuoted } from '../../../platform/system/shell-quoted.ts';

/** A command for the owner to paste. */
export function serversCommand(verb: string, ...words: string[]): string {
  const plain = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : shellQuoted(word));
  return ['sharelet servers', verb, ...words.map(plain)].join(' ');
}
