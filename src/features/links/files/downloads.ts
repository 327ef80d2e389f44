import { readdirSync, rmSync } from 'node:fs';
import { type FileHandle, open, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Store } from '../../../platform/store/store.ts';
import { newId } from '../../../platform/system/keys.ts';
import type { FileLimits } from '../contract/limits.ts';

/** Even an empty file takes a block of the disk, so their number is bounded too. */
const LEAST_COST_BYTES = 64 * 1024;

export interface Output {
  path: string;
  name: string;
  bytes: number;
}

export interface Download {
  id: string;
  name: string;
  bytes: number;
}

export interface Downloads {
  /** Moves a run's files out of its folder. They are on disk when this resolves. */
  keep(linkId: string, runId: string, outputs: Output[]): Promise<Download[]>;
  open(linkId: string, runId: string, id: string): Promise<(Download & { file: FileHandle }) | undefined>;
  purge(linkId: string): Promise<void>;
}

/** Files that tools wrote for guests. They last as long as their link, or until newer ones need the room. */
export function openDownloads(store: Store, folder: string, limits: FileLimits): Downloads {
  const { db } = store;
  const insert = db.prepare('INSERT INTO downloads (id, link, run, name, bytes) VALUES (?, ?, ?, ?, ?)');
  const select = db.prepare<string[], Download>(
    'SELECT id, name, bytes FROM downloads WHERE id = ? AND link = ? AND run = ?',
  );
  const deleteOfLink = db.prepare<[string], string>('DELETE FROM downloads WHERE link = ? RETURNING id').pluck();
  const deleteOldest = (filter: string) =>
    db
      .prepare<{ link: string; run: string; room: number }, string>(
        `DELETE FROM downloads WHERE run <> @run AND seq IN (
           SELECT seq FROM (
             SELECT seq, sum(max(bytes, ${LEAST_COST_BYTES})) OVER (ORDER BY seq DESC) AS newer FROM downloads WHERE ${filter}
           ) WHERE newer > @room
         ) RETURNING id`,
      )
      .pluck();
  const deleteOldestOfLink = deleteOldest('link = @link');
  const deleteOldestOfAll = deleteOldest('true');
  const removeFiles = (ids: string[]): Promise<unknown> =>
    Promise.all(ids.map((id) => rm(join(folder, id), { force: true })));

  // A crash can come between moving a file and recording it.
  const recorded = new Set(db.prepare('SELECT id FROM downloads').pluck().all());
  for (const id of readdirSync(folder))
    if (!recorded.has(id)) rmSync(join(folder, id), { recursive: true, force: true });

  return {
    async keep(link, run, outputs) {
      const kept: Download[] = [];
      let displaced: string[];
      try {
        for (const { path, name, bytes } of outputs) {
          const id = newId();
          kept.push({ id, name, bytes });
          await rename(path, join(folder, id));
          await flush(join(folder, id));
        }
        if (process.platform !== 'win32') await flush(folder);
        displaced = await store.write(() => {
          for (const { id, name, bytes } of kept) insert.run(id, link, run, name, bytes);
          return [
            ...deleteOldestOfLink.all({ link, run, room: limits.downloadBytesPerLink }),
            ...deleteOldestOfAll.all({ link, run, room: limits.downloadBytesInAll }),
          ];
        });
      } catch (error) {
        await removeFiles(kept.map(({ id }) => id));
        throw error;
      }
      await removeFiles(displaced);
      return kept;
    },

    async open(link, run, id) {
      const download = select.get(id, link, run);
      const file = download && (await open(join(folder, download.id)).catch(() => undefined));
      return file && { ...download, file };
    },

    async purge(link) {
      await removeFiles(await store.write(() => deleteOfLink.all(link)));
    },
  };
}

async function flush(path: string): Promise<void> {
  // Windows flushes only what is open for writing.
  const file = await open(path, process.platform === 'win32' ? 'r+' : 'r');
  await file.sync().finally(() => file.close());
}
