import type { Dirent } from 'node:fs';
import { chmod, lstat, mkdir, readdir, rename, rmdir, utimes } from 'node:fs/promises';

/** A path with one character for each byte, so that a name which is not UTF-8 survives. */
export type Bytes = string;

export const bytesOf = (path: Bytes): Buffer => Buffer.from(path, 'latin1');

/** Puts a folder wholly into the upper layer, under its own name, if the overlay would refuse to rename it. */
export async function makeMovable(parent: Bytes, name: Bytes): Promise<void> {
  const [folder, spare] = [`${parent}/${name}`, `${parent}/.sharelet-moving-${Date.now()}`];
  if (!(await isRefused(folder, spare))) return;
  await copyUp(folder);
  try {
    await moveTree(folder, spare);
    await move(spare, folder);
  } catch {
    await moveTree(spare, folder);
  }
}

/** No rename replaces a folder that has something in it, and the error tells whether the overlay would refuse. */
async function isRefused(folder: Bytes, spare: Bytes): Promise<boolean> {
  await mkdir(bytesOf(spare));
  try {
    await mkdir(bytesOf(`${spare}/entry`));
    const failure = await move(folder, spare).catch((error) => error.code);
    await rmdir(bytesOf(`${spare}/entry`));
    return failure === 'EXDEV';
  } finally {
    await rmdir(bytesOf(spare));
  }
}

/** The slow part, which can fail on a full disk, comes first and changes nothing that can be seen. */
async function copyUp(folder: Bytes): Promise<void> {
  // What a closed folder holds is copied as it is moved.
  const entries = await entriesOf(folder).catch((error) => (error.code === 'EACCES' ? [] : Promise.reject(error)));
  // The kernel waits for the disk after each file, so they go side by side.
  await Promise.all(
    entries.map(async (entry) => {
      const path = `${folder}/${entry.name}`;
      const copy = async (): Promise<void> => chmod(bytesOf(path), (await lstat(bytesOf(path))).mode);
      if (entry.isDirectory()) await tolerating(['ENOENT'], copyUp(path));
      else if (entry.isFile()) await tolerating(['ENOENT'], copy());
    }),
  );
}

/** Each entry is moved and none is deleted, so what another process adds meanwhile is not lost. */
async function moveTree(from: Bytes, to: Bytes): Promise<void> {
  const { mode, atimeMs, mtimeMs } = await lstat(bytesOf(from));
  await tolerating(['EEXIST'], mkdir(bytesOf(to)));
  for (const path of [from, to]) await chmod(bytesOf(path), 0o700);
  try {
    while (await tolerating(['ENOTEMPTY'], rmdir(bytesOf(from)))) {
      const entries = await entriesOf(from);
      if (entries.length === 0) return await rmdir(bytesOf(from));
      for (const entry of entries) {
        const ends = [`${from}/${entry.name}`, `${to}/${entry.name}`] as const;
        const piecemeal = entry.isDirectory() ? ['EXDEV', 'EACCES', 'ENOTEMPTY'] : [];
        const failure = await tolerating(['ENOENT', ...piecemeal], move(...ends));
        if (failure && failure !== 'ENOENT') await moveTree(...ends);
      }
    }
  } finally {
    for (const path of [from, to]) await tolerating(['ENOENT'], chmod(bytesOf(path), mode));
    await utimes(bytesOf(to), atimeMs / 1000, mtimeMs / 1000);
  }
}

const move = (from: Bytes, to: Bytes): Promise<void> => rename(bytesOf(from), bytesOf(to));

async function entriesOf(folder: Bytes): Promise<Dirent[]> {
  return readdir(bytesOf(folder), { withFileTypes: true, encoding: 'latin1' });
}

/** Gives the code of an error that was expected, and throws any other. */
const tolerating = (codes: string[], work: Promise<unknown>): Promise<string | undefined> =>
  work.then(
    () => undefined,
    (error) => (codes.includes(error.code) ? error.code : Promise.reject(error)),
  );
