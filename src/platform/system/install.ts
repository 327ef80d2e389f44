import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };

export const version: string = manifest.version;

const packageRoot = dirname(createRequire(import.meta.url).resolve('sharelet/package.json'));

/** A file that the build made: a page, a pack or a child program. */
export function builtPath(...parts: string[]): string {
  return join(packageRoot, 'dist', ...parts);
}
