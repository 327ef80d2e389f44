import { realpath, stat } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import type { Core } from '../core/core.ts';
import type { Setting } from '../core/settings.ts';
import { Refusal } from '../protocol/errors.ts';

/** The only folders from which an agent may upload. There are none until the owner names one. */
export class UploadFolders {
  readonly #core: Core;
  readonly #saved: Setting<string[]>;

  constructor(core: Core) {
    this.#core = core;
    this.#saved = core.setting<string[]>('tabs.uploadFolders', []);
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

  async #change(event: string, subject: string, folders: string[]): Promise<void> {
    const { store, ledger, changes } = this.#core;
    await Promise.all([this.#saved.set(folders), store.write(() => ledger.record({ event, actor: 'owner', subject }))]);
    changes.emit('tabs');
  }
}
