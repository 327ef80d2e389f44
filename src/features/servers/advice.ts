import { shellQuoted } from '../../platform/system/shell-quoted.ts';
import type { ServerView } from './contract/servers.ts';

/** A command for the owner to paste. */
export function serversCommand(verb: string, ...words: string[]): string {
  const plain = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : shellQuoted(word));
  return ['sharelet servers', verb, ...words.map(plain)].join(' ');
}

/** What the owner should do about a server, if anything. */
export function nextStep(server: ServerView): string | undefined {
  const run = (verb: string, ...rest: string[]): string =>
    `"${['sharelet servers', verb, server.name, ...rest].join(' ')}"`;
  switch (server.state) {
    case 'needs_input':
      return `Give it in the console, or with ${server.missing.map(({ name }) => run('set', name)).join(' and ')}.`;
    case 'needs_approval':
      return `${run('approve')} shows the change.`;
    case 'needs_sign_in':
      return `Use the console, or ${run('sign-in')}.`;
    case 'failed':
      return `${run('log')} shows what it printed.`;
    default:
      return server.heldTools > 0 ? 'Some of its tools are new or changed. "sharelet held" shows them.' : undefined;
  }
}
