import { readdirSync } from 'node:fs';
import { join } from 'node:path';

export const root = join(import.meta.dirname, '..');
export const dist = join(root, 'dist');

/** The whole paths, with `/` between their parts, of the files that match at any depth of a folder of the checkout. */
export function filesIn(folder: string, pattern: RegExp): string[] {
  return readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
    .map((file) => join(root, folder, file).replaceAll('\\', '/'))
    .filter((file) => pattern.test(file))
    .sort();
}
