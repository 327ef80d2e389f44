import { constants } from 'node:fs';
import { open, realpath, stat } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import { Refusal } from '../../platform/contract/errors.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Setting } from '../../platform/store/settings.ts';
import { isMissing } from '../../platform/system/exists.ts';
import { isInside } from '../../platform/system/is-inside.ts';
import { tabLimits } from './contract/tabs.ts';

/** The only folders from which an agent may upload. There are none until the owner names one. */
export class UploadFolders {
  readonly #platform: Platform;
  readonly #saved: Setting<string[]>;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#saved = platform.setting<string[]>('tabs.uploadFolders', []);
  }

  list(): string[] {
    return this.#saved.get();
  }

  async add(folder: string): Promise<void> {
    const found = await stat(folder).catch(() => undefined);
    if (!isAbsolute(folder) || !found?.isDirectory()) {
      throw new Refusal('invalid_request', `${folder} is not the full path of a folder.`);
    }
    const real = await realpath(folder);
    await this.#change('upload-folder.added', real, [...new Set([...this.list(), real])]);
  }

  async remove(folder: string): Promise<void> {
    const real = this.list().includes(folder) ? folder : await realpath(folder).catch(() => folder);
    const rest = this.list().filter((each) => each !== real);
    if (rest.length === this.list().length) throw new Refusal('not_found', `${folder} is not an upload folder.`);
    await this.#change('upload-folder.removed', real, rest);
  }

  /** A regular file of at most `room` bytes. A missing file outside the folders gets the same answer as any other there. */
  async read(path: string, room: number): Promise<Buffer> {
    const real = await this.#allowed(path);
    const file = await open(real, constants.O_RDONLY | constants.O_NONBLOCK).catch(({ code }) => {
      throw new Refusal('not_found', `${path} cannot be read (${code}).`);
    });
    try {
      // A link may have been swapped in between the check and the opening.
      const [opened, named] = [await file.stat(), await stat(await this.#allowed(real))];
      if (!opened.isFile() || opened.ino !== named.ino || opened.dev !== named.dev)
        throw new Refusal('invalid_input', `${path} is not a regular file.`);
      if (opened.size > room)
        throw new Refusal('too_large', `One upload holds ${tabLimits.uploadBytes / 2 ** 20} MB at most.`);
      return await file.readFile();
    } finally {
      await file.close();
    }
  }

  async #allowed(path: string): Promise<string> {
    // A path that cannot be resolved may still open, and lead anywhere.
    const real = await realpath(path).catch((error) => (isMissing(error) ? path : ''));
    const isOurs = isInside(await realpath(this.#platform.paths.dataDir), real);
    if (real && isAbsolute(path) && !isOurs && this.list().some((folder) => isInside(folder, real))) return real;
    const named = this.list().join(', ') || 'none yet';
    throw new Refusal(
      'forbidden',
      `Give the full path of a file in a folder that the owner has named for uploads: ${named}.`,
    );
  }

  async #change(event: string, subject: string, folders: string[]): Promise<void> {
    const { store, ledger, changes } = this.#platform;
    await Promise.all([this.#saved.set(folders), store.write(() => ledger.record({ event, actor: 'owner', subject }))]);
    changes.emit('tabs');
  }
}
