import { mkdirSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Platform } from '../../../platform/platform.ts';
import { type FileLimits, fileLimits } from '../contract/limits.ts';
import { openDownloads } from './downloads.ts';
import { fileRoutes } from './routes.ts';
import { claimRunFiles } from './run-files.ts';
import type { Files } from './types.ts';
import { Uploads } from './uploads.ts';

export type { FileAccess, Files, RunFiles } from './types.ts';

/** Uploads, each run's folder, and downloads. */
export function createFiles({ paths, store, log }: Platform, limits: FileLimits = fileLimits): Files {
  const privateFolder = realpathSync.native(paths.stateDir);
  const [uploadsFolder, runsFolder, downloadsFolder] = ['uploads', 'runs', 'downloads'].map((name) => {
    const folder = join(privateFolder, 'files', name);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  }) as [string, string, string];

  /** The folders themselves stay, as a server may have been given one as its allowed directory. */
  function removeTemporaryFiles(): void {
    for (const folder of [uploadsFolder, runsFolder]) {
      for (const name of readdirSync(folder)) {
        try {
          rmSync(join(folder, name), { recursive: true, force: true });
        } catch (err) {
          log.error({ err }, "a run's files remain");
        }
      }
    }
  }

  removeTemporaryFiles();
  const uploads = new Uploads(uploadsFolder, limits, log);
  const downloads = openDownloads(store, downloadsFolder, limits);
  const options = { uploads, downloads, limits, runsFolder, privateFolder };

  return {
    guestRoutes: (app, accessOf) => fileRoutes(app, { uploads, downloads, accessOf }),
    claim: (linkId, runId, input) =>
      input.slots.length > 0 ? claimRunFiles(options, linkId, runId, input) : undefined,
    async purge(linkId) {
      await uploads.purge(linkId);
      await downloads.purge(linkId);
    },
    stop: removeTemporaryFiles,
  };
}
