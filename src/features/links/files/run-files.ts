import { realpathSync, statSync } from 'node:fs';
import { mkdir, readFile, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type FieldError, Refusal } from '../../../platform/contract/errors.ts';
import { runFileScheme } from '../../../platform/contract/tool-data.ts';
import { takeBack } from '../../../platform/sandbox/take-back.ts';
import { isInside } from '../../../platform/system/is-inside.ts';
import { type FileLimits, inputLimits } from '../contract/limits.ts';
import { refuseFields } from '../inputs/field-errors.ts';
import type { BoundInput, FileSlot } from '../inputs/types.ts';
import { pathWithin } from './confine.ts';
import type { Downloads } from './downloads.ts';
import { faultOf, tooLarge } from './faults.ts';
import { pathHider } from './hide-paths.ts';
import { mediaTypeOf } from './media-types.ts';
import { outputsIn } from './outputs.ts';
import type { RunFiles } from './types.ts';
import type { StoredUpload, Uploads } from './uploads.ts';
import { withoutSecretOutputs } from './withhold.ts';

export interface RunFilesOptions {
  uploads: Uploads;
  downloads: Downloads;
  limits: FileLimits;
  runsFolder: string;
  /** Sharelet's own keys and store, which no shared folder gives away. */
  privateFolder: string;
}

type Slot<Kind> = Extract<FileSlot, { kind: Kind }>;

/** Takes all of a run's uploads or none. Throws an `invalid_input` refusal. */
export function claimRunFiles(
  options: RunFilesOptions,
  linkId: string,
  runId: string,
  { args, slots }: BoundInput,
): RunFiles {
  const { uploads, downloads, limits, runsFolder, privateFolder } = options;
  const folder = join(runsFolder, runId);
  /** The same folder, as the tool knows it. */
  let shownAt = folder;
  let lentTo: string | undefined;
  const shown = (path: string): string => shownAt + path.slice(folder.length);
  const claimed = new Map<string, StoredUpload>();
  /** Where each upload lies once the run has moved it. */
  const moved = new Map<StoredUpload, string>();
  const sharedFolders = new Map<string, string>();

  function resolve({ folder: shared, relativePath }: Slot<'folder'>): string | undefined {
    sharedFolders.set(shared, realFolderOf(shared));
    const path = pathWithin(sharedFolders.get(shared) as string, relativePath);
    return path && !isInside(privateFolder, path) ? path : undefined;
  }

  let inlineBytes = 0;
  function faultIn(slot: FileSlot): FieldError[] {
    const { pointer } = slot;
    if (slot.kind === 'download') return [];
    if (slot.kind === 'folder') {
      return resolve(slot) ? [] : [{ pointer, keyword: 'folder', message: 'must be a path within the shared folder' }];
    }
    return slot.ids.flatMap((id) => {
      const upload = uploads.findWaiting(linkId, id);
      if (!upload)
        return {
          pointer,
          keyword: 'upload',
          message: 'is not an upload that waits for a run. Send the rest of it, or upload the file again',
        };
      claimed.set(id, upload);
      if (slot.delivery !== 'path') inlineBytes += upload.bytes;
      if (inlineBytes > inputLimits.inlineBytesPerRun) return tooLarge(pointer, inputLimits.inlineBytesPerRun);
      return faultOf(pointer, slot.terms, upload) ?? [];
    });
  }

  if (slots.length > inputLimits.pathsPerRun) {
    throw new Refusal('invalid_input', `One run takes at most ${inputLimits.pathsPerRun} files and paths.`);
  }
  const faults = slots.flatMap(faultIn);
  if (faults.length > 0) throw refuseFields(faults);
  for (const upload of claimed.values()) uploads.claim(upload);

  async function deliver(upload: StoredUpload, { delivery }: Slot<'upload'>): Promise<string> {
    if (delivery !== 'path') {
      const data = await readFile(moved.get(upload) ?? upload.path, 'base64');
      return delivery === 'base64' ? data : `data:${upload.mediaType};base64,${data}`;
    }
    if (!moved.has(upload)) {
      // A folder for each, as two files may have one name.
      const path = join(folder, 'in', String(moved.size), upload.name);
      await mkdir(dirname(path), { recursive: true });
      await rename(upload.path, path);
      moved.set(upload, path);
    }
    return shown(moved.get(upload) as string);
  }

  async function valueFor(slot: FileSlot, number: number): Promise<string> {
    if (slot.kind === 'download') {
      const place = join(folder, 'out', String(number));
      await mkdir(place, { recursive: true });
      return shown(slot.isFolder ? place : join(place, slot.fileName));
    }
    if (slot.kind === 'folder') {
      // Again, since the folder may have changed while the run waited.
      const path = resolve(slot);
      if (!path) throw new Error(`${slot.pointer} now leads out of its folder.`);
      return path;
    }
    const values: string[] = [];
    for (const id of slot.ids) values.push(await deliver(claimed.get(id) as StoredUpload, slot));
    return slot.asJsonList ? JSON.stringify(values) : (values[0] as string);
  }

  let hide: RunFiles['hidePaths'] | undefined;
  const hasFolder = slots.some(
    (slot) => slot.kind === 'download' || (slot.kind === 'upload' && slot.delivery === 'path'),
  );

  async function withdraw(): Promise<void> {
    const [from, back] = [lentTo, `${folder}.back`];
    lentTo = undefined;
    if (!from) return;
    try {
      await takeBack(from, back);
      if (statSync(join(back, runId), { throwIfNoEntry: false })?.isDirectory())
        await rename(join(back, runId), folder);
    } finally {
      await rm(back, { recursive: true, force: true });
    }
  }

  return {
    hasFolder,
    withdraw,

    async prepare(place) {
      if (place) shownAt = join(place.shownAt, runId);
      for (const [number, slot] of slots.entries()) slot.fill(await valueFor(slot, number));
      if (place && hasFolder) {
        await mkdir(folder, { recursive: true });
        lentTo = place.folder;
        await rename(folder, join(lentTo, runId));
      }
      return args;
    },

    async collect(check) {
      if (!slots.some(({ kind }) => kind === 'download')) return [];
      await withdraw();
      const outputs = await outputsIn(join(folder, 'out'), limits);
      const [clean, notices] = check ? await withoutSecretOutputs(outputs, check) : [outputs, []];
      const kept = await downloads.keep(linkId, runId, clean);
      const links = await Promise.all(
        kept.map(async ({ id, name, bytes }) => ({
          type: 'resource_link' as const,
          uri: runFileScheme + id,
          name,
          mimeType: await mediaTypeOf(name),
          size: bytes,
        })),
      );
      return [...links, ...notices];
    },

    hidePaths(text) {
      hide ??= pathHider(shownAt, [...sharedFolders].flat());
      return hide(text);
    },

    async release(outcome) {
      for (const upload of claimed.values()) {
        const path = moved.get(upload);
        const isBack =
          outcome === 'unsent' &&
          (!path ||
            (await rename(path, upload.path).then(
              () => true,
              () => false,
            )));
        if (isBack) uploads.offer(upload);
        else await uploads.remove(upload);
      }
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

function realFolderOf(folder: string): string {
  try {
    return realpathSync.native(folder);
  } catch {
    throw new Refusal('tool_unavailable', 'The shared folder is not available right now.');
  }
}
