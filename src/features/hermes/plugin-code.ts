import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { isInside } from '../../platform/system/is-inside.ts';

const MOST_ENTRIES = 20_000;
const codeFile = /\.(py|pyd|so)$|^plugin\.ya?ml$/;
const foreignFolder = /^(\..*|__pycache__|node_modules|venv)$/;

/** Fingerprints plugins' code. It runs before each call, so a file is read again only when it has changed. */
export class PluginCode {
  readonly #hashes = new Map<string, { stamp: string; hash: string }>();

  /** A hash of each code file, by its path in the folder. Throws unless the handler's file is among them. */
  of(folder: string, handlerFile: string): Record<string, string> {
    if (!isAbsolute(folder)) throw new Error(`Its source_dir, ${folder}, is not an absolute path.`);
    const [root, handler] = [realpathSync(folder), realpathSync(handlerFile)];
    if (!isInside(root, handler)) throw new Error(`Its handler is in ${handler}, outside its source_dir, ${root}.`);
    const files = new Set([handler]);
    let entries = 0;
    for (const folders = [root]; folders.length > 0; ) {
      const parent = folders.pop() as string;
      for (const entry of readdirSync(parent, { withFileTypes: true })) {
        if (++entries > MOST_ENTRIES) throw new Error(`Its source_dir holds more than ${MOST_ENTRIES} files.`);
        if (!entry.isDirectory()) codeFile.test(entry.name) && files.add(join(parent, entry.name));
        else if (!foreignFolder.test(entry.name)) folders.push(join(parent, entry.name));
      }
    }
    return Object.fromEntries([...files].map((file) => [relative(root, file), this.#hashOf(file)]));
  }

  #hashOf(file: string): string {
    const { ino, ctimeMs, size } = statSync(file);
    const stamp = `${ino} ${ctimeMs} ${size}`;
    const known = this.#hashes.get(file);
    if (known?.stamp === stamp) return known.hash;
    const hash = createHash('sha256').update(readFileSync(file)).digest('hex').slice(0, 32);
    this.#hashes.set(file, { stamp, hash });
    return hash;
  }
}
