// An overlay without privileges refuses to rename a folder that its lower layer has. So the kernel holds each rename
// until this process has seen it. A folder that would be refused is first rebuilt in the upper layer.
import { chmodSync, closeSync, constants, lstatSync, openSync, readSync, statSync } from 'node:fs';
import pLimit from 'p-limit';
import type { CallPath, HeldRename, Kernel } from './kernel.ts';
import { type Bytes, bytesOf, makeMovable } from './rebuild.ts';

const PATH_MAX = 4096;

interface Place {
  /** Ends with a slash. */
  parent: Bytes;
  name: Bytes;
}

export function watchRenames(kernel: Kernel): void {
  const inTurn = pLimit(1);

  async function prepare({ thread, from, to, isExchange }: HeldRename): Promise<void> {
    for (const [moved, target] of isExchange ? [[from, to] as const, [to, from] as const] : [[from, to] as const]) {
      const place = placeOf(thread, moved);
      if (!place || !mayBeRefused(place, () => placeOf(thread, target))) continue;
      // Held open, since an earlier rebuild may take long and the caller's path to it may change.
      const parent = openSync(bytesOf(place.parent), constants.O_DIRECTORY);
      await inTurn(() => makeMovable(`/proc/self/fd/${parent}`, place.name)).finally(() => closeSync(parent));
    }
  }

  kernel.holdRenames((rename) => {
    // The rebuilding's own renames.
    if (statSync(`/proc/self/task/${rename.thread}`, { throwIfNoEntry: false })) return rename.release();
    // Whatever fails here, the folder stays as it was and the caller gets the kernel's own answer.
    prepare(rename).then(rename.release, rename.release);
  });
}

function mayBeRefused({ parent, name }: Place, target: () => Place | undefined): boolean {
  const path = bytesOf(parent + name);
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return false;
  const newParent = target()?.parent;
  if (!newParent || statSync(bytesOf(newParent)).dev !== stats.dev) return false;
  // Once it is in the upper layer, a folder that the lower has too shows one link. So does every folder on Btrfs.
  chmodSync(path, stats.mode);
  return lstatSync(path).nlink === 1;
}

/** A path in the caller's memory, as this process can reach it. */
function placeOf(thread: number, { folder, address }: CallPath): Place | undefined {
  const bytes = Buffer.allocUnsafe(PATH_MAX);
  const memory = openSync(`/proc/${thread}/mem`, 'r');
  let length: number;
  try {
    length = readSync(memory, bytes, 0, PATH_MAX, address);
  } finally {
    closeSync(memory);
  }
  const given = bytes.toString('latin1', 0, bytes.subarray(0, length).indexOf(0));
  const path = given.replace(/^\/proc\/(thread-)?self\//, `/proc/${thread}/`);
  const start = path.startsWith('/') ? 'root' : folder === undefined ? 'cwd' : `fd/${folder}`;
  const [, parent = '', name] = /^(.*\/)?([^/]+)\/*$/s.exec(path) ?? [];
  return name && name !== '.' && name !== '..' ? { parent: `/proc/${thread}/${start}/${parent}`, name } : undefined;
}
