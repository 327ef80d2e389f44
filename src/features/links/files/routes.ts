import type { IncomingMessage } from 'node:http';
import { create as attachment } from 'content-disposition';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { Upload } from '../../../platform/contract/tool-data.ts';
import { serve } from '../../../platform/doors/serve.ts';
import { guestRoutes } from '../contract/guest-routes.ts';
import { refuseFields } from '../inputs/field-errors.ts';
import type { Downloads } from './downloads.ts';
import { mediaTypeOf } from './media-types.ts';
import type { FileAccess } from './types.ts';
import type { Part, StoredUpload, Uploads } from './uploads.ts';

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

  async function replyTo(access: FileAccess, upload: StoredUpload): Promise<Upload> {
    // The link may have ended while the file arrived. A pause leaves the parts so far, to go on from.
    try {
      access.runnableInputs();
    } catch (refusal) {
      const mayGoOn = upload.size !== undefined && refusal instanceof Refusal && refusal.status === 503;
      if (!mayGoOn && upload.state !== 'claimed') await uploads.discard(upload);
      throw refusal;
    }
    return { id: upload.id, name: upload.name, bytes: upload.bytes };
  }

  serve(app, guestRoutes.upload, async ({ request, query }) => {
    const [access, part, { pointer }] = [accessOf(request), partIn(request), query];
    const terms = access.runnableInputs().uploadTermsAt(pointer);
    if (!terms) throw refuseFields([{ pointer, keyword: 'upload', message: 'takes no file' }]);
    return replyTo(access, await uploads.add({ linkId: access.linkId, terms, ...query, ...part }));
  });

  serve(app, guestRoutes.uploadPart, async ({ request, params, query }) => {
    const [access, part] = [accessOf(request), partIn(request)];
    access.runnableInputs();
    return replyTo(access, await uploads.addPart(access.linkId, params.id, query.offset, part));
  });

  serve(app, guestRoutes.removeUpload, async ({ request, params }) => {
    const upload = uploads.findUnclaimed(accessOf(request).linkId, params.id);
    if (!upload) throw new Refusal('not_found', 'This link has no such upload.');
    await uploads.discard(upload);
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

function partIn({ headers, raw }: FastifyRequest): Part {
  if (headers['content-type']?.toLowerCase().startsWith('multipart/form-data')) {
    throw new Refusal('unsupported_type', "Send the file's bytes as the body, not a form.");
  }
  return { declaredBytes: Number(headers['content-length'] ?? 0), body: raw };
}

function drain(body: IncomingMessage): void {
  if (body.complete) return;
  const timer = setTimeout(() => body.socket.destroy(), DRAIN_MILLISECONDS).unref();
  body.once('end', () => clearTimeout(timer)).resume();
}
