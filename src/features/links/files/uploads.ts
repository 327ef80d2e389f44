import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import type { Logger } from 'pino';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { Pointer } from '../../../platform/contract/json.ts';
import type { Upload, UploadTerms } from '../../../platform/contract/tool-data.ts';
import { newKey } from '../../../platform/system/keys.ts';
import type { FileLimits } from '../contract/limits.ts';
import { refuseFields } from '../inputs/field-errors.ts';
import { faultOf, tooLarge } from './faults.ts';
import { mediaTypeOfUpload } from './media-types.ts';
import { safeFileName } from './names.ts';
import { receive } from './receive.ts';

export interface StoredUpload extends Upload {
  linkId: string;
  path: string;
  mediaType: string;
  state: 'arriving' | 'waiting' | 'claimed';
  expiry?: NodeJS.Timeout;
}

export interface Arrival {
  linkId: string;
  pointer: Pointer;
  terms: UploadTerms;
  name: string;
  /** Zero if the sender does not say. */
  declaredBytes: number;
  body: Readable;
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

  async add({ linkId, pointer, terms, name, declaredBytes, body }: Arrival): Promise<StoredUpload> {
    this.#refuseIfCrowded(linkId);
    const id = newKey();
    const path = join(this.folder, id);
    const upload: StoredUpload = {
      id,
      linkId,
      path,
      name: safeFileName(name),
      mediaType: '',
      bytes: 0,
      state: 'arriving',
    };
    this.#byLink.set(linkId, this.#of(linkId).set(id, upload));

    const refuseIfNoRoom = (bytes: number): void => {
      if (bytes > terms.maxBytes) throw refuseFields([tooLarge(pointer, terms.maxBytes)], 'too_large');
      this.#refuseIfFull(linkId, bytes - upload.bytes);
    };
    // Only bytes that have arrived are counted, so that a promise of many holds no room.
    const admit = (bytes: number): void => {
      refuseIfNoRoom(bytes);
      this.#bytesInAll += bytes - upload.bytes;
      upload.bytes = bytes;
    };
    try {
      refuseIfNoRoom(declaredBytes);
      const { head } = await receive(body, path, { ...this.limits, admit });
      upload.mediaType = await mediaTypeOfUpload(upload.name, head);
      const fault = faultOf(pointer, terms, upload);
      if (fault) throw refuseFields([fault]);
    } catch (error) {
      await this.remove(upload);
      if (error instanceof Refusal) throw error;
      this.log.error({ err: error }, 'an upload could not be saved');
      throw new Refusal('service_unavailable', "The file could not be saved on the owner's computer.");
    }
    this.offer(upload);
    return upload;
  }

  findWaiting(linkId: string, id: string): StoredUpload | undefined {
    const upload = this.#of(linkId).get(id);
    return upload?.state === 'waiting' ? upload : undefined;
  }

  /** Lets a run claim it, for a while. */
  offer(upload: StoredUpload): void {
    upload.state = 'waiting';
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

  /** Those that are arriving or claimed are removed by their request or their run. */
  async purge(linkId: string): Promise<void> {
    const waiting = [...this.#of(linkId).values()].filter(({ state }) => state === 'waiting');
    await Promise.all(waiting.map((upload) => this.remove(upload)));
  }

  #of(linkId: string): Map<string, StoredUpload> {
    return this.#byLink.get(linkId) ?? new Map();
  }

  #refuseIfCrowded(linkId: string): void {
    const uploads = [...this.#of(linkId).values()];
    if (uploads.filter(({ state }) => state === 'arriving').length >= this.limits.arrivingPerLink) {
      throw new Refusal('busy', 'Too many uploads are arriving for this link.', { retryAfterSeconds: 5 });
    }
    if (uploads.length >= this.limits.uploadsPerLink) throw noRoom();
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
