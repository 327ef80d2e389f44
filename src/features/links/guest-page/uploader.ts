import { addressOf } from '../../../platform/contract/route.ts';
import type { Uploader } from '../../../ui/form/index.ts';
import { guestRoutes } from '../contract/guest-routes.ts';
import { apiBase } from './address.ts';
import { type Connection, refusalIn } from './connection.ts';
import type { PostBytes } from './upload-parts.ts';

/** An upload that moves nothing for this long has lost its connection. */
const STALL_MS = 60_000;

/** A larger file goes in parts, so that a lost connection costs only one of them. */
const PART_BYTES = 2 * 2 ** 20;

/** `onTrouble` has the page look at its link again, so that it says if the link is paused or out of reach. */
export function uploaderFor(connection: Connection, onTrouble: () => void): Uploader {
  // An upload that this fails to remove expires by itself.
  const remove = (id: string): void =>
    void connection.call(guestRoutes.removeUpload, { params: { id } }).catch(() => {});
  return {
    async send(file, pointer, onProgress, signal) {
      const post = poster(connection.token, signal, onTrouble);
      const onSent = (bytes: number): void => onProgress(bytes / (file.size || 1));
      if (file.size <= PART_BYTES) {
        return post(addressOf(guestRoutes.upload, { query: { name: file.name, pointer } }), file, onSent);
      }
      const { sendInParts } = await import('./upload-parts.ts');
      return sendInParts(file, pointer, { post, onSent, remove, signal, leastBytes: PART_BYTES });
    },
    remove,
  };
}

/** Uses XMLHttpRequest, because `fetch` reports no upload progress. */
function poster(token: string, signal: AbortSignal, onTrouble: () => void): PostBytes {
  return async (address, bytes, onSent) => {
    const request = new XMLHttpRequest();
    request.open('POST', (await apiBase()) + address);
    signal.throwIfAborted();
    request.setRequestHeader('authorization', `Bearer ${token}`);
    request.setRequestHeader('content-type', 'application/octet-stream');
    const abort = (): void => request.abort();
    let timer = setTimeout(abort, STALL_MS);
    signal.addEventListener('abort', abort);
    request.upload.onprogress = ({ loaded }) => {
      clearTimeout(timer);
      timer = setTimeout(abort, STALL_MS);
      onSent(loaded);
    };
    await new Promise((resolve) => {
      request.onloadend = resolve;
      request.send(bytes);
    });
    clearTimeout(timer);
    signal.throwIfAborted();
    const { status, responseText } = request;
    if (status >= 200 && status < 300 && responseText.startsWith('{')) return JSON.parse(responseText);
    onTrouble();
    throw refusalIn(status, responseText);
  };
}
