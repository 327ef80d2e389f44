import { homedir } from 'node:os';
import { Refusal } from '../../platform/contract/errors.ts';
import type { CommandLaunch } from './launch.ts';

/** A backslash escapes only a space or a quote, so that Windows paths stay whole. */
const part = /"((?:\\"(?!\s|$)|[^"])*)"|'([^']*)'|“([^”]*)”|\\([ "'])|([^\s"'“])/g;
const word = new RegExp(`(?:${part.source})+|\\S`, 'g');
const shellSyntax = /^(?:\|\|?|&&?|;|\d?[<>].*)$|\$[{(A-Za-z_]\w*|`/;

/** Splits a command as it is typed or pasted. No shell runs it, so what only a shell could do is refused. */
export function splitCommandLine(line: string): Omit<CommandLaunch, 'cwd'> {
  const typed = line.replace(/\\\s*\n/g, ' ').match(word) ?? [];
  const env: Record<string, string> = {};
  const words: string[] = [];
  for (const text of typed) {
    if (/^["'“]$/.test(text)) throw new Refusal('invalid_request', 'A quotation mark in the command is not closed.');
    const shellOnly = shellSyntax.exec(text.replace(part, (all) => (all.startsWith("'") ? "''" : all)))?.[0];
    if (shellOnly) {
      const advice = 'Write the value out, or put it in single quotes to pass it as it is.';
      throw new Refusal('invalid_request', `No shell runs the command, so "${shellOnly}" would not work. ${advice}`);
    }
    const value = text.replace(
      part,
      (_all, double, ...others) => double?.replaceAll('\\"', '"') ?? others.find((found) => found !== undefined),
    );
    const name = words.length === 0 && /^([A-Za-z_]\w*)=/.exec(text)?.[1];
    const start = name ? name.length + 1 : 0;
    const meant = /^~($|[\\/])/.test(text.slice(start)) ? homedir() + value.slice(start + 1) : value.slice(start);
    if (name) env[name] = meant;
    else words.push(meant);
  }
  const [command = '', ...args] = words;
  return { command, args, env };
}
