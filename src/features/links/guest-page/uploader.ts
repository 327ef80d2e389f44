import { addressOf } from '../../../platform/contract/route.ts';
import type { Uploader } from '../../../ui/form/index.ts';
import { guestRoutes } from '../contract/guest-routes.ts';
import { apiBase } from './address.ts';
import { type Connection, refusalIn } from './connection.ts';

/** An upload that moves nothing for this long has lost its connection. */
const STALL_MS = 60_000;

/** Uses XMLHttpRequest, because `fetch` reports no upload progress. */
export function uploaderFor(connection: Connection): Uploader {
  return {
    async send(file, pointer, onProgress, signal) {
      const request = new XMLHttpRequest();
      const query = { name: file.name, pointer };
      request.open(guestRoutes.upload.method, (await apiBase()) + addressOf(guestRoutes.upload, { query }));
      signal.throwIfAborted();
      request.setRequestHeader('authorization', `Bearer ${connection.token}`);
      request.setRequestHeader('content-type', 'application/octet-stream');
      const abort = (): void => request.abort();
      let timer = setTimeout(abort, STALL_MS);
      signal.addEventListener('abort', abort);
      request.upload.onprogress = ({ loaded, total }) => {
        clearTimeout(timer);
        timer = setTimeout(abort, STALL_MS);
        onProgress(loaded / (total || 1));
      };
      await new Promise((resolve) => {
        request.onloadend = resolve;
        request.send(file);
      });
      clearTimeout(timer);
      signal.throwIfAborted();
      const { status, responseText } = request;
      if (status >= 200 && status < 300 && responseText.startsWith('{')) return JSON.parse(responseText);
      throw refusalIn(status, responseText);
    },
    remove(id) {
      // An upload that this fails to remove expires by itself.
      connection.call(guestRoutes.removeUpload, { params: { id } }).catch(() => {});
    },
  };
}
