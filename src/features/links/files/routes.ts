import type { IncomingMessage } from 'node:http';
import { create as attachment } from 'content-disposition';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Refusal } from '../../../platform/contract/errors.ts';
import { serve } from '../../../platform/doors/serve.ts';
import { guestRoutes } from '../contract/guest-routes.ts';
import { refuseFields } from '../inputs/field-errors.ts';
import type { Downloads } from './downloads.ts';
import { mediaTypeOf } from './media-types.ts';
import type { FileAccess } from './types.ts';
import type { Uploads } from './uploads.ts';

/** A browser reads a refusal only once it has sent its whole body, so the rest is taken in for a while. */
const DRAIN_MILLISECONDS = 10_000;

export interface FileRoutesOptions {
  uploads: Uploads;
  downloads: Downloads;
  accessOf(request: FastifyRequest): FileAccess;
}

export function fileRoutes(app: FastifyInstance, { uploads, downloads, accessOf }: FileRoutesOptions): void {
  // A body is the file itself, whatever type its sender gives it, and is left for the route to stream.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _body, done) => done(null));
  app.addHook('onResponse', async ({ raw }) => drain(raw));

  serve(app, guestRoutes.upload, async ({ request, query: { pointer, name } }) => {
    const access = accessOf(request);
    if (request.headers['content-type']?.toLowerCase().startsWith('multipart/form-data')) {
      throw new Refusal('unsupported_type', "Send the file's bytes as the body, not a form.");
    }
    const terms = access.runnableInputs().uploadTermsAt(pointer);
    if (!terms) throw refuseFields([{ pointer, keyword: 'upload', message: 'takes no file' }]);
    const declaredBytes = Number(request.headers['content-length'] ?? 0);
    const upload = await uploads.add({ linkId: access.linkId, pointer, terms, name, declaredBytes, body: request.raw });
    try {
      // The link may have ended while the file arrived.
      access.runnableInputs();
    } catch (refusal) {
      await uploads.remove(upload);
      throw refusal;
    }
    return { id: upload.id, name: upload.name, bytes: upload.bytes };
  });

  serve(app, guestRoutes.removeUpload, async ({ request, params }) => {
    const upload = uploads.findWaiting(accessOf(request).linkId, params.id);
    if (!upload) throw new Refusal('not_found', 'This link has no such upload.');
    await uploads.remove(upload);
    return {};
  });

  serve(app, guestRoutes.download, async ({ request, params }, reply) => {
    const download = await downloads.open(accessOf(request).linkId, params.run, params.id);
    if (!download) throw new Refusal('not_found', 'This run has no such file, or it has made room for newer ones.');
    const { name, bytes, file } = download;
    return reply
      .type(await mediaTypeOf(name))
      .headers({ 'content-length': bytes, 'content-disposition': attachment(name) })
      .send(file.createReadStream());
  });
}

function drain(body: IncomingMessage): void {
  if (body.complete) return;
  const timer = setTimeout(() => body.socket.destroy(), DRAIN_MILLISECONDS).unref();
  body.once('end', () => clearTimeout(timer)).resume();
}
