import { lstat, opendir } from 'node:fs/promises';
import { join } from 'node:path';
import type { FileLimits } from '../contract/limits.ts';
import type { Output } from './downloads.ts';

/**
 * The files that a tool wrote in a run's folders, in order of name. A link, soft or hard, is the tool naming a file
 * elsewhere, and is passed over. Throws if there are too many.
 */
export async function outputsIn(
  folder: string,
  { downloadsPerRun, downloadBytesPerLink }: FileLimits,
): Promise<Output[]> {
  const outputs: Output[] = [];
  let bytes = 0;

  async function gather(path: string, keys: string[]): Promise<void> {
    const stats = await lstat(path);
    if (stats.isDirectory()) {
      for await (const { name } of await opendir(path)) await gather(join(path, name), [...keys, name]);
    } else if (stats.isFile() && stats.nlink === 1) {
      // The first key is the number of the input's own folder.
      outputs.push({ path, name: keys.slice(1).join('-') || 'output', bytes: stats.size });
      bytes += stats.size;
      if (outputs.length > downloadsPerRun) throw new Error(`The tool wrote more than ${downloadsPerRun} files.`);
      if (bytes > downloadBytesPerLink) throw new Error(`The tool wrote more than ${downloadBytesPerLink} bytes.`);
    }
  }

  await gather(folder, []);
  return outputs.sort((a, b) => a.path.localeCompare(b.path, 'en', { numeric: true }));
}
