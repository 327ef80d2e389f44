import { holdsCredential, mentionsCredential } from '../credential-names.ts';
import { isSpecific, looksRandom } from './specific.ts';

/** The frame of a PEM block, or a line of a structured value that has no secret of its own. */
const boilerplate = /^-----[A-Z\d ]+-----$|^["{}[\]]/;

/** A line such as `PORT=3000` or `kind: Config`, which any project's files may have too. */
const setting = /^(?:export |- )?([a-z][\w.-]*)(?::|(?: ?= ?|: )(["']?)(?:\d{1,5}|v\d|[A-Z]?[a-z]{1,12})\2)$/i;

function isPlainSetting(line: string): boolean {
  const [, name] = setting.exec(line) ?? [];
  // A PIN or a code is as short as a port number.
  if (!name || looksRandom(name) || mentionsCredential(name) || /pw|pin|code/i.test(name)) return false;
  return !/[a-z][A-Z]/.test(line.slice(line.indexOf(name) + name.length));
}

/** The lines of a `.env` file that are no everyday setting, and so may be private under any name. */
export function unusualLines(file: string): string[] {
  const isEveryday = (line: string): boolean =>
    isPlainSetting(line) || /^#|=\s*["']?((\w+:\/\/)?(localhost|127\.0\.0\.1|0\.0\.0\.0)[\w:/]*)?["']?$/.test(line);
  return file
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => isSpecific(line) && !boilerplate.test(line) && !isEveryday(line.replace(/\s+#.*/, '')));
}

/** The parts of a value that programs print by themselves: lines, members, a URL's password, random words. */
export function piecesOf(value: string, held = false): string[] {
  const lines = value.split(/\r?\n/).map((line) => line.trim());
  const pieces = [
    value.trim().replace(/^(["'])(.*)\1$/s, '$2'),
    ...lines.filter((line) => !boilerplate.test(line) && (held || !isPlainSetting(line))),
    ...credentialMembers(value),
    ...Array.from(value.matchAll(/:\/\/[^\s:/@]*:([^\s/]+)@/g), ([, password = '']) => password),
    ...Array.from(value.matchAll(/\b(\w+) *= *["']?([^\s;&"']+)/g), credentialPart),
    ...Array.from(value.matchAll(/^[ -]*([\w-]+): +["']?([^\s"']+)["']?\r?$/gm), credentialPart),
    // The plain start of a webhook's path is everyone's.
    ...(value.replace(/\\[nr]|\.[a-z]+(\/[a-z]+)*\//g, '\n').match(/[\w+/-]{12,}/g) ?? []).filter(looksRandom),
  ];
  return [...new Set(pieces.filter(isSpecific))].filter((piece) => piece !== value);
}

function credentialPart([, name = '', part = '']: RegExpExecArray): string {
  return mentionsCredential(name) ? part : '';
}

/** PowerShell's errors cut a command at `&`. */
export function powerShellPieces(value: string): string[] {
  if (!value.includes('&') || /\s/.test(value)) return [];
  const cuts = [value.lastIndexOf('&') + 1, value.includes('&+') ? value.indexOf('&+') + 2 : 0].filter(Boolean);
  return cuts.flatMap((cut) => [value.slice(0, cut), value.slice(cut)]).filter(({ length }) => length >= 6);
}

function credentialMembers(value: string): string[] {
  const members: string[] = [];
  try {
    JSON.parse(value, (name, member) => {
      if (typeof member === 'string' && holdsCredential(name)) members.push(member);
      return member;
    });
  } catch {
    return [];
  }
  return members;
}
