import { Readable } from 'node:stream';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { paced, readJsonBodies } from '../../../platform/doors/json-bodies.ts';
import { markRounded } from '../../../platform/doors/rounded-numbers.ts';
import { serve } from '../../../platform/doors/serve.ts';
import type { GuestDoor } from '../../../platform/feature.ts';
import { STEP_CHARACTERS } from '../../../platform/system/parse-in-steps.ts';
import { giveWay } from '../../../platform/system/slices.ts';
import { guestRoutes } from '../contract/guest-routes.ts';
import type { Run } from '../contract/runs.ts';
import type { Files } from '../files/index.ts';
import type { GuestAccess, RunReply } from './access.ts';
import type { Admission } from './admission.ts';
import { openApiDocument } from './openapi.ts';

export interface LinkApiOptions {
  admission: Admission;
  door: GuestDoor;
  /** The address of this API as the caller knows it. */
  apiBaseOf(request: FastifyRequest): string;
  files: Files;
}

/** A link's API. The token is checked before any of a body is read. */
export function serveLinkApi(api: FastifyInstance, { admission, door, apiBaseOf, files }: LinkApiOptions): void {
  const accessOf = (request: FastifyRequest): GuestAccess => request.getDecorator<GuestAccess>('access');
  api.decorateRequest('access', null);
  api.addHook('onRequest', (request, reply, done) => {
    request.setDecorator('access', admission.admit(request, reply, door));
    done();
  });

  api.register(async (scope) => files.guestRoutes(scope, accessOf));
  api.register(async (app) => {
    readJsonBodies(app, markRounded);
    app.addHook('preParsing', (request, reply, body, done) => {
      const bytes = admission.admitJsonBody(accessOf(request), request, reply);
      done(null, bytes > STEP_CHARACTERS ? paced(body) : body);
    });

    serve(app, guestRoutes.link, ({ request }) => accessOf(request).describe());
    serve(app, guestRoutes.start, async ({ request, body }, reply) => {
      const run = await accessOf(request).start(body);
      return asWritten(run, reply.status(run.hasEnded ? 200 : 202));
    });
    serve(app, guestRoutes.find, async ({ request, body }, reply) =>
      asWritten(await accessOf(request).findStarted(body), reply),
    );
    serve(app, guestRoutes.follow, async ({ request, params, query }, reply) =>
      asWritten(await accessOf(request).follow(params.id, query.wait, query.seen), reply),
    );
    serve(app, guestRoutes.cancel, async ({ request, params }, reply) =>
      asWritten(await accessOf(request).cancel(params.id), reply),
    );
    serve(app, guestRoutes.answer, async ({ request, params, body: { questionId, action, content } }, reply) => {
      const answer = action === 'accept' ? { action, content } : { action };
      return asWritten(await accessOf(request).answer(params.id, questionId, answer), reply);
    });

    serve(app, guestRoutes.openApi, ({ request }) => openApiDocument(accessOf(request).describe(), apiBaseOf(request)));
    for (const method of ['GET', 'POST', 'DELETE'] as const) {
      serve(app, { ...guestRoutes.mcp, method }, async ({ request }, reply) => {
        const { serveLinkAsMcp } = await import('./mcp.ts');
        return serveLinkAsMcp(accessOf(request), apiBaseOf(request), request, reply);
      });
    }
  });
}

/** Fastify sends a string or a stream as it is, so the run's JSON is neither parsed nor written again. */
function asWritten({ json: { parts, bytes } }: RunReply, reply: FastifyReply): Run {
  reply.type('application/json; charset=utf-8');
  if (parts.length === 1) return parts[0] as unknown as Run;
  reply.header('content-length', bytes);
  return Readable.from(inTurns(parts), { objectMode: false }) as unknown as Run;
}

async function* inTurns(parts: string[]): AsyncGenerator<string> {
  for (const part of parts) {
    await giveWay();
    yield part;
  }
}
