import { execFile } from 'node:child_process';
import { Refusal } from '../../../platform/contract/errors.ts';

const BLOCK = 512;
const FOLDER = '5';
const ATTRIBUTE = 'user.overlay.opaque';
const CHANGED_MEANWHILE = /(No such file or directory|Not a directory|we read it|padding with zeros)$/;

/**
 * Whether each of an upper layer's folders was made anew, and so hides the real folder's entries. One that has
 * gone meanwhile is left out. The mark is an extended attribute, which Node cannot read and GNU tar can.
 */
export async function opacityOf(upper: string, folders: string[]): Promise<Map<string, boolean>> {
  const opacity = new Map<string, boolean>();
  const archive = folders.length > 0 ? await archiveOf(upper, folders) : Buffer.alloc(0);
  let extended = new Map<string, string>();
  for (let at = 0; archive[at]; ) {
    const name = extended.get('path') ?? archive.toString('utf8', at, at + 100).replace(/\0.*/s, '');
    const size = Number.parseInt(archive.toString('latin1', at + 124, at + 136), 8);
    const type = archive.toString('latin1', at + 156, at + 157);
    if (type === FOLDER) opacity.set(name.slice('./'.length, -1), extended.get(`SCHILY.xattr.${ATTRIBUTE}`) === 'y');
    extended = recordsIn(archive.subarray(at + BLOCK, at + BLOCK + (type === 'x' ? size : 0)));
    at += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
  }
  return opacity;
}

function archiveOf(upper: string, folders: string[]): Promise<Buffer> {
  const names = ['--no-recursion', '--ignore-failed-read', '--no-unquote', '--null', '-T', '-'];
  const args = ['-cf', '-', '-C', upper, '--xattrs', `--xattrs-include=${ATTRIBUTE}`, ...names];
  const options = { encoding: 'buffer', maxBuffer: 2 ** 30, env: { PATH: process.env.PATH } } as const;
  return new Promise((resolve, reject) => {
    const tar = execFile('tar', args, options, (error, output, errors) => {
      // tar goes on after most failures, and with 1 says only that a folder changed meanwhile.
      const complaint = `${errors}`.split('\n').find((line) => line && !CHANGED_MEANWHILE.test(line));
      if (!complaint && (!error || (error.code === 1 && output.length > 0))) return resolve(output);
      reject(new Refusal('conflict', `tar could not read the dry run's folders: ${complaint ?? error?.message}`));
    });
    tar.stdin?.on('error', () => {}).end(folders.map((folder) => `./${folder}\0`).join(''));
  });
}

/** A pax header's records, each `<its length> <key>=<value>\n`. */
function recordsIn(header: Buffer): Map<string, string> {
  const records = new Map<string, string>();
  for (let at = 0; at < header.length; ) {
    const [space, equals] = [header.indexOf(' ', at), header.indexOf('=', at)];
    at += Number(header.toString('latin1', at, space));
    records.set(header.toString('utf8', space + 1, equals), header.toString('utf8', equals + 1, at - 1));
  }
  return records;
}
