import { createReadStream } from 'node:fs';
import { rm, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { Logger } from 'pino';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { Pointer } from '../../../platform/contract/json.ts';
import type { Upload, UploadTerms } from '../../../platform/contract/tool-data.ts';
import { newKey } from '../../../platform/system/keys.ts';
import type { FileLimits } from '../contract/limits.ts';
import { refuseFields } from '../inputs/field-errors.ts';
import { faultOf, tooLarge } from './faults.ts';
import { HEAD_BYTES, mediaTypeOfUpload } from './media-types.ts';
import { safeFileName } from './names.ts';
import { receive } from './receive.ts';

export interface StoredUpload extends Upload {
  linkId: string;
  path: string;
  mediaType: string;
  /** `partial` is between two parts. */
  state: 'arriving' | 'partial' | 'waiting' | 'claimed';
  pointer: Pointer;
  terms: UploadTerms;
  /** The whole file's bytes, for one that comes in parts. */
  size: number | undefined;
  /** Ends the part that is arriving. */
  interrupt?(): Promise<unknown>;
  expiry?: NodeJS.Timeout;
}

export interface Part {
  /** Zero if the sender does not say. */
  declaredBytes: number;
  body: Readable;
}

export interface Arrival extends Part, Pick<StoredUpload, 'linkId' | 'pointer' | 'terms' | 'name'> {
  size?: number;
}

/** Guests' files, from their first byte until their run ends. None outlives the process. */
export class Uploads {
  readonly #byLink = new Map<string, Map<string, StoredUpload>>();
  #bytesInAll = 0;

  constructor(
    readonly folder: string,
    readonly limits: FileLimits,
    readonly log: Logger,
  ) {}

  /** With a `size`, the body may be only the file's first part, or empty. */
  async add({ linkId, pointer, terms, name, size, ...part }: Arrival): Promise<StoredUpload> {
    this.#refuseIfCrowded(linkId);
    if (this.#of(linkId).size >= this.limits.uploadsPerLink) throw noRoom();
    const id = newKey();
    const upload: StoredUpload = {
      ...{ id, linkId, pointer, terms, size, path: join(this.folder, id), name: safeFileName(name) },
      ...{ mediaType: '', bytes: 0, state: 'arriving' },
    };
    this.#byLink.set(linkId, this.#of(linkId).set(id, upload));
    await this.#take(upload, part, undefined);
    return upload;
  }

  /** A part may be sent again, and then replaces all from its offset on. One that fails leaves the earlier ones. */
  async addPart(linkId: string, id: string, offset: number, part: Part): Promise<StoredUpload> {
    // Its sender has given up on a connection that may still look alive from here.
    while (this.#of(linkId).get(id)?.interrupt) await this.#of(linkId).get(id)?.interrupt?.();
    const upload = this.#of(linkId).get(id);
    if (upload?.size === undefined) throw new Refusal('not_found', 'This link has no such upload in parts.');
    if (upload.state !== 'partial') return upload;
    const { bytes } = upload;
    if (offset > bytes) throw new Refusal('conflict', `Only ${bytes} bytes have arrived so far.`, { data: { bytes } });
    this.#refuseIfCrowded(linkId);
    await this.#take(upload, part, offset);
    return upload;
  }

  /** One that its guest may still remove. */
  findUnclaimed(linkId: string, id: string): StoredUpload | undefined {
    const upload = this.#of(linkId).get(id);
    return upload?.state === 'claimed' ? undefined : upload;
  }

  findWaiting(linkId: string, id: string): StoredUpload | undefined {
    const upload = this.#of(linkId).get(id);
    return upload?.state === 'waiting' ? upload : undefined;
  }

  /** Keeps it for a while, for a run to claim or for its next part. */
  offer(upload: StoredUpload, state: 'waiting' | 'partial' = 'waiting'): void {
    upload.state = state;
    upload.expiry = setTimeout(() => this.remove(upload), this.limits.unclaimedSeconds * 1000);
    upload.expiry.unref();
  }

  claim(upload: StoredUpload): void {
    upload.state = 'claimed';
    clearTimeout(upload.expiry);
  }

  /** Never rejects. What cannot be removed now goes at the next start. */
  async remove(upload: StoredUpload): Promise<void> {
    const ofLink = this.#of(upload.linkId);
    if (!ofLink.delete(upload.id)) return;
    if (ofLink.size === 0) this.#byLink.delete(upload.linkId);
    clearTimeout(upload.expiry);
    this.#bytesInAll -= upload.bytes;
    await rm(upload.path, { force: true }).catch((err) => this.log.error({ err }, 'an upload remains'));
  }

  /** Ends any part that is arriving first. */
  async discard(upload: StoredUpload): Promise<void> {
    while (upload.interrupt) await upload.interrupt();
    await this.remove(upload);
  }

  /** Those that are arriving or claimed are removed by their request or their run. */
  async purge(linkId: string): Promise<void> {
    const resting = [...this.#of(linkId).values()].filter(({ state }) => state === 'waiting' || state === 'partial');
    await Promise.all(resting.map((upload) => this.remove(upload)));
  }

  #take(upload: StoredUpload, part: Part, offset: number | undefined): Promise<void> {
    const abort = new AbortController();
    clearTimeout(upload.expiry);
    upload.state = 'arriving';
    const taken = this.#save(upload, part, offset, abort.signal).finally(() => {
      upload.interrupt = undefined;
    });
    upload.interrupt = () => {
      abort.abort();
      return taken.catch(() => {});
    };
    return taken;
  }

  async #save(
    upload: StoredUpload,
    { declaredBytes, body }: Part,
    offset: number | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    const { linkId, pointer, terms, size, path } = upload;
    const start = offset ?? 0;
    const refuseIfNoRoom = (bytes: number): void => {
      if (bytes > terms.maxBytes) throw refuseFields([tooLarge(pointer, terms.maxBytes)], 'too_large');
      if (size !== undefined && bytes > size)
        throw new Refusal('too_large', `The upload has more than its ${size} bytes.`);
      this.#refuseIfFull(linkId, bytes - upload.bytes);
    };
    // Only bytes that have arrived are counted, so that a promise of many holds no room.
    const admit = (bytes: number): void => {
      refuseIfNoRoom(start + bytes);
      this.#count(upload, start + bytes);
    };
    const rewind = async (): Promise<void> => {
      await truncate(path, start);
      this.#count(upload, start);
    };
    let hasArrived = false;
    try {
      refuseIfNoRoom(Math.max(size ?? 0, start + declaredBytes));
      if (start < upload.bytes) await rewind();
      await receive(body, path, { ...this.limits, admit, offset, signal });
      if (upload.bytes < (size ?? 0)) return this.offer(upload, 'partial');
      hasArrived = true;
      const head = await buffer(createReadStream(path, { end: HEAD_BYTES - 1 }));
      upload.mediaType = await mediaTypeOfUpload(upload.name, head);
      const fault = faultOf(pointer, terms, upload);
      if (fault) throw refuseFields([fault]);
      this.offer(upload);
    } catch (error) {
      if (offset === undefined || hasArrived) await this.remove(upload);
      else
        await rewind().then(
          () => this.offer(upload, 'partial'),
          () => this.remove(upload),
        );
      if (error instanceof Refusal) throw error;
      this.log.error({ err: error }, 'an upload could not be saved');
      throw new Refusal('service_unavailable', "The file could not be saved on the owner's computer.");
    }
  }

  #count(upload: StoredUpload, bytes: number): void {
    this.#bytesInAll += bytes - upload.bytes;
    upload.bytes = bytes;
  }

  #of(linkId: string): Map<string, StoredUpload> {
    return this.#byLink.get(linkId) ?? new Map();
  }

  #refuseIfCrowded(linkId: string): void {
    const uploads = [...this.#of(linkId).values()];
    if (uploads.filter(({ state }) => state === 'arriving').length >= this.limits.arrivingPerLink) {
      throw new Refusal('busy', 'Too many uploads are arriving for this link.', { retryAfterSeconds: 5 });
    }
  }

  #refuseIfFull(linkId: string, moreBytes: number): void {
    let bytesOfLink = moreBytes;
    for (const { bytes } of this.#of(linkId).values()) bytesOfLink += bytes;
    const { uploadBytesPerLink, uploadBytesInAll } = this.limits;
    if (bytesOfLink > uploadBytesPerLink || this.#bytesInAll + moreBytes > uploadBytesInAll) throw noRoom();
  }
}

function noRoom(): Refusal {
  return new Refusal('busy', 'There is no room for more uploads now. Remove some, or try again later.', {
    retryAfterSeconds: 60,
  });
}
