import { execFile } from 'node:child_process';

const BLOCK = 512;
const MARK = ' SCHILY.xattr.user.overlay.opaque=y\n';

/**
 * Those of an upper layer's folders that were made anew, and so hide the real folder's entries. The kernel
 * marks them with an extended attribute. Node cannot read those, while GNU tar writes them into its headers.
 */
export async function opaqueAmong(upper: string, folders: string[]): Promise<string[]> {
  if (folders.length === 0) return [];
  const archive = await new Promise<Buffer>((resolve, reject) => {
    const attributes = ['--xattrs', '--xattrs-include=user.overlay.opaque'];
    const args = ['-cf', '-', '-C', upper, ...attributes, '--no-recursion', '--no-unquote', '--null', '-T', '-'];
    const options = {
      encoding: 'buffer',
      maxBuffer: Number.POSITIVE_INFINITY,
      env: { PATH: process.env.PATH },
    } as const;
    // With 1, tar says only that a folder changed meanwhile.
    const tar = execFile('tar', args, options, (error, output) =>
      error && error.code !== 1 ? reject(error) : resolve(output),
    );
    tar.stdin?.on('error', () => {}).end(folders.map((folder) => `./${folder}\0`).join(''));
  });
  const marks: boolean[] = [];
  let isMarked = false;
  for (let at = 0; archive[at]; ) {
    const size = Number.parseInt(archive.toString('latin1', at + 124, at + 136), 8);
    const type = archive.toString('latin1', at + 156, at + 157);
    if (type !== 'x') marks.push(isMarked);
    // Attributes come last, so a name that imitates the mark does not pass for it.
    isMarked = type === 'x' && archive.toString('latin1', at + BLOCK, at + BLOCK + size).endsWith(MARK);
    at += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
  }
  if (marks.length !== folders.length) throw new Error('tar did not list every folder.');
  return folders.filter((_, index) => marks[index]);
}
