import { hashOf } from '../../../platform/system/keys.ts';
import { byPath } from './paths.ts';
import type { Tree } from './tree.ts';

/** The `.git` that a path is or lies in. Some disks ignore case. */
export function gitFolderOf(path: string): string | undefined {
  return /^(?:.*?\/)??\.git(?=\/|$)/is.exec(path)?.[0];
}

/** Stands for where all of a repository's refs point, and says when one last changed. */
export async function refsOf(tree: Tree, gitFolder: string): Promise<{ hash: string; changedAt: number }> {
  const files = ['HEAD', 'packed-refs'].map((name) => ({ path: `${gitFolder}/${name}`, isFolder: false }));
  const found = [...files, ...(await tree.walk(`${gitFolder}/refs`)), ...(await tree.walk(`${gitFolder}/reftable`))];
  const refs: string[][] = [];
  let changedAt = 0;
  // No ref's name begins with a dot, and those of an apply's spare files do.
  for (const { path } of found.filter(({ path, isFolder }) => !isFolder && !/\/\.[^/]*$/.test(path)).sort(byPath)) {
    const entry = await tree.entry(path);
    if (entry) refs.push([path, entry.hash ?? entry.target ?? '']);
    changedAt = Math.max(changedAt, tree.stat(path)?.ctimeMs ?? 0);
  }
  return { hash: hashOf(refs), changedAt };
}
