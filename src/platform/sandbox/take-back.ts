import { lstat, mkdir, readdir, rename, rmdir, unlink } from 'node:fs/promises';
import { join } from 'node:path';

/**
 * Moves all that is in a folder which a running sandbox can write to into new folders, of which it holds none. Only then
 * can it be walked or removed without meeting a symlink that was swapped in meanwhile. Plain files alone arrive.
 */
export async function takeBack(from: string, to: string): Promise<void> {
  await mkdir(to, { recursive: true });
  for (const name of await readdir(from)) {
    // Moved first and looked at after, as the sandbox cannot replace it there.
    const held = join(to, `.${crypto.randomUUID()}`);
    await rename(join(from, name), held);
    const stats = await lstat(held);
    if (stats.isFile()) await rename(held, join(to, name));
    else if (!stats.isDirectory()) await unlink(held);
    else await takeBack(held, join(to, name)).then(() => rmdir(held));
  }
}
