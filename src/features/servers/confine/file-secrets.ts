import { basename } from 'node:path';
import { parse as parseDotenv } from 'dotenv';
import { textOf } from '../../../platform/sandbox/installs.ts';
import { envFile, statOf } from '../../../platform/sandbox/paths.ts';
import { holdsCredential } from '../../../platform/vault/credential-names.ts';
import { hideNamed, keyLikeWordsIn } from '../../../platform/vault/credential-text.ts';

const LARGEST_BYTES = 256 * 1024;
const assignment = /["']?([\w.-]{1,100})["']? *[=:] *(?:"((?:[^"\\\n]|\\.)+)"|'([^'\n]+)'|([^\s"'{[][^\s]*))/g;
const plainName = /MODEL|VERSION|REGION|NAME|HOST|PATH|DIR|FILE/i;

/** What is to be masked of a file of credentials or settings that a server must be able to read. */
export function secretsInFile(file: string): string[] {
  const stats = statOf(file);
  if (!stats?.isFile() || stats.size > LARGEST_BYTES) return [];
  const text = textOf(file);
  if (text.includes('\0')) return [];
  const secrets = keyLikeWordsIn(text);
  hideNamed(text, { isCredential: () => false, hide: (password) => `${secrets.push(password)}` });
  for (const [, name = '', ...values] of text.matchAll(assignment)) {
    if (holdsCredential(name)) secrets.push(values.find(Boolean) as string);
  }
  // The lines of a key in PEM, also inside JSON, and a file that is one token.
  if (text.includes('PRIVATE KEY')) secrets.push(...(text.replaceAll('\\n', '\n').match(/^[\w+/=]{40,}$/gm) ?? []));
  if (/^\S+\s*$/.test(text)) secrets.push(text.trim());
  if (envFile.test(basename(file))) {
    for (const [name, value] of Object.entries(parseDotenv(text)).filter(([, each]) => each)) {
      // A plain setting is masked only beside its name, so that a result which has the same word stays whole.
      const isTelling =
        /^(?=.*\d)(?=.*[a-z])\S{12,}$/i.test(value) && !plainName.test(name) && !/^https?:\/\/[^@?]*$/.test(value);
      secrets.push(holdsCredential(name) || isTelling ? value : `${name}=${value}`);
    }
  }
  return secrets;
}
