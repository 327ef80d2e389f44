import { dirname, relative } from 'node:path';
import { foldersUpFrom, linksOnTheWay } from '../../../platform/sandbox/paths.ts';
import type { Mount } from '../../../platform/sandbox/policy.ts';
import { makeMountPoint } from './mount-points.ts';

/** Only Linux can show a file at another path. On macOS a path is either allowed or denied where it is. */
export const canMount = process.platform === 'linux';

/** A sandbox's mounts, by path. The deepest one decides how a path looks. */
export class View {
  readonly #mounts = new Map<string, Mount>();

  set(mount: Mount): void {
    this.#mounts.set(mount.path, mount);
  }

  at(path: string): Mount | undefined {
    return this.#mounts.get(path);
  }

  /** The mount that a path lies in. */
  around(path: string): Mount | undefined {
    const mounts = foldersUpFrom(path).map((folder) => this.#mounts.get(folder));
    return mounts.find((mount) => mount && mount.kind !== 'folder');
  }

  /** How the real file or folder at a path can be used from inside, if at all. */
  access(path: string): 'read' | 'write' | undefined {
    const mount = this.around(path);
    if (mount?.kind === 'overlay') return 'read';
    return (mount?.kind === 'read' || mount?.kind === 'write') && !mount.source ? mount.kind : undefined;
  }

  /** Makes a path that is spelled through symlinks lead where it does outside. */
  link(spelled: string): void {
    for (const [path, target] of linksOnTheWay(spelled)) {
      if (!this.access(path) && !this.at(path)) this.set({ kind: 'symlink', path, target });
    }
  }

  /** A mount point cannot be renamed, so nothing can be moved from under its guard, or swapped for a look-alike. */
  pinFoldersAbove(path: string): void {
    for (const folder of foldersUpFrom(dirname(path))) {
      if (!this.at(folder) && this.access(folder) === 'write') this.set({ kind: 'write', path: folder });
    }
  }

  /** In the order of mounting. Private folders are made ready for what is mounted in them. */
  mounts(): Mount[] {
    const sorted = [...this.#mounts.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
    return sorted.filter((mount) => {
      const outer = mount.path === '/' ? undefined : this.around(dirname(mount.path));
      if (mount.kind === 'symlink' && this.access(dirname(mount.path))) return false;
      if (outer?.kind !== 'write' || !outer.source) return true;
      // Without mounts, a symlink leads from the private folder to what is lent.
      const { path } = mount;
      makeMountPoint(
        outer.source,
        relative(outer.path, path),
        canMount ? mount : { kind: 'symlink', path, target: path },
      );
      return mount.kind !== 'symlink';
    });
  }
}
