import { execFile } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { promisify } from 'node:util';

/** Also what is write-protected, as an overlay's work folder and Go's modules are. No symlink is followed. */
export async function removeTree(...paths: string[]): Promise<void> {
  for (const path of paths) {
    await rm(path, { recursive: true, force: true }).catch(() =>
      promisify(execFile)('/bin/sh', ['-c', '[ -L "$0" ] || chmod -R u+rwX "$0"; rm -rf "$0"', path]),
    );
  }
}
