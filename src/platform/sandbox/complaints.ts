import { resolve } from 'node:path';
import { realHome, realPath } from './paths.ts';

/** How programs say that they could not read something. */
export const missing: RegExp =
  /ENOENT|EACCES|no such file|no files? found|not found|(not|n't) exist|(cannot|can't|could not|unable to) (find|open|access|read|load|cd)|permission denied|not permitted|NoSuchPath|accessible|not a (valid )?(file|directory)/i;
const pathInText =
  /(?<=["'`])[^"'`\n]{1,1000}(?=["'`])|(?<![\w:/.~-])(?:~?\/|[\w.-]+\/|\.(?=\w))[^\s"'`:,;()<>[\]]{1,1000}/g;

/** The paths that a line of a program's errors names, as written and as they really are. */
export function pathsNamedIn(line: string, cwd: string): { given: string; path: string }[] {
  return (line.match(pathInText) ?? [])
    .filter((given) => /[./]/.test(given) && !given.includes('\0'))
    .map((given) => ({
      given,
      path: realPath(resolve(cwd, given.replace(/^~\//, `${realHome()}/`).replace(/\.$/, ''))),
    }));
}
