import { execFile } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { promisify } from 'node:util';

/** Deletes folders, even write-protected ones such as an overlay's work folder. No symlink is followed. */
export async function removeTree(...paths: string[]): Promise<void> {
  for (const path of paths) {
    await rm(path, { recursive: true, force: true }).catch(() =>
      promisify(execFile)('/bin/sh', ['-c', '[ -L "$0" ] || chmod -R u+rwX "$0"; rm -rf "$0"', path]),
    );
  }
}
