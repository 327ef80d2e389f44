import { isSpecific, looksRandom } from './specific.ts';

const credentialName = /secret|passw|pwd|token|key|credential/i;
/** The frame of a PEM block, or a line of a structured value that has no secret of its own. */
const boilerplate = /^-----[A-Z\d ]+-----$|^["{}[\]]/;

/** The parts of a value that programs print by themselves: lines, members, a URL's password, random words. */
export function piecesOf(value: string): string[] {
  const lines = value.split(/\r?\n/).map((line) => line.trim());
  const pieces = [
    value.trim().replace(/^(["'])(.*)\1$/s, '$2'),
    ...lines.filter((line) => !boilerplate.test(line)),
    ...credentialMembers(value),
    ...Array.from(value.matchAll(/:\/\/[^\s:/@]*:([^\s/]+)@/g), ([, password = '']) => password),
    ...Array.from(value.matchAll(/\b(\w+) *= *["']?([^\s;&"']+)/g), ([, name = '', part = '']) =>
      credentialName.test(name) ? part : '',
    ),
    ...(value.replace(/\\[nr]/g, '\n').match(/[\w+/-]{12,}/g) ?? []).filter(looksRandom),
  ];
  return [...new Set([...pieces.filter(isSpecific), ...powerShellPieces(value)])].filter((piece) => piece !== value);
}

/** PowerShell's errors cut a command at `&`. */
function powerShellPieces(value: string): string[] {
  if (!value.includes('&') || /\s/.test(value)) return [];
  const cuts = [value.lastIndexOf('&') + 1, value.includes('&+') ? value.indexOf('&+') + 2 : 0].filter(Boolean);
  return cuts.flatMap((cut) => [value.slice(0, cut), value.slice(cut)]).filter(({ length }) => length >= 6);
}

function credentialMembers(value: string): string[] {
  const members: string[] = [];
  try {
    JSON.parse(value, (name, member) => {
      if (typeof member === 'string' && credentialName.test(name) && !/ur[il]$/i.test(name)) members.push(member);
      return member;
    });
  } catch {
    return [];
  }
  return members;
}
