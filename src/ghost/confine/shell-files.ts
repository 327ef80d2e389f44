import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { resolved } from '../../sandbox/hidden.ts';
import { withoutKeys } from './environment.ts';

const startFiles = `.profile .bash_profile .bash_login .bashrc .bash_aliases .zshenv .zprofile .zshrc .zlogin
  .config/fish/config.fish`.split(/\s+/);
/** Only a value that is written out. One that a command works out has no key to give away. */
const literal = String.raw`(?:'[^']*'|"[^"$\x60\\]*"|[^\s;&|()'"$\x60\\])+(?=[\s;]|$)`;
const assignment = new RegExp(
  String.raw`^([ \t#]*(?:(?:export|declare|typeset|set)(?: +-\w+)* +)?)([A-Z][A-Z\d_]*)([= ])(${literal})`,
  'gm',
);

export function withoutAssignedKeys(script: string, allowed: string[]): string {
  return script.replace(assignment, (whole, start: string, name: string, sign: string, value: string) => {
    const isAssignment = sign === '=' || /\bset\b/.test(start);
    return !isAssignment || name in withoutKeys({ [name]: value }, allowed) ? whole : `${start}KEPT_OUT${sign}1`;
  });
}

/** A login shell would set again the keys that the environment was rid of. These are the files that do, without them. */
export function cleanedShellFiles(home: string, allowed: string[]): [path: string, bytes: Buffer][] {
  return resolved(startFiles.map((name) => join(home, name)))
    .filter((path) => statSync(path).isFile())
    .flatMap((path): [string, Buffer][] => {
      // Latin-1 keeps every byte, whatever the file's encoding.
      const script = readFileSync(path, 'latin1');
      const cleaned = withoutAssignedKeys(script, allowed);
      return cleaned === script ? [] : [[path, Buffer.from(cleaned, 'latin1')]];
    });
}
