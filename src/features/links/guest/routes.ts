import type { ServerResponse } from 'node:http';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { JsonObject } from '../../../platform/contract/json.ts';
import { bearerOf, rewriteJsonBodies } from '../../../platform/doors/http.ts';
import { markRounded } from '../../../platform/doors/rounded-numbers.ts';
import type { Files } from '../files/index.ts';
import type { GuestAccess, RunReply } from './access.ts';
import { openApiDocument } from './openapi.ts';
import { requestIdSchema } from './request-id.ts';
import type { WatchBody } from './slow-senders.ts';

export interface GuestRoutesOptions {
  admit(token: string, response: ServerResponse): GuestAccess;
  /** The address of this API as the caller knows it. */
  apiBaseOf(request: FastifyRequest): string;
  watchBody: WatchBody;
  files: Files;
}

type ByRun = { Params: { id: string } };

const runRequestSchema = z.object({
  input: z.unknown().refine((input) => input !== undefined, 'Give the input as an object; {} if the tool takes none.'),
  requestId: requestIdSchema,
  unseenByOwner: z.boolean().optional(),
});
const followSchema = z.object({ wait: z.coerce.number().min(0).default(0), seen: z.coerce.number().optional() });
const answerSchema = z.object({
  questionId: z.string(),
  action: z.enum(['accept', 'decline', 'cancel']),
  content: z.custom<JsonObject>().default({}),
});

/** A link's API. The token is checked before any of a body is read. */
export function guestRoutes(api: FastifyInstance, { admit, apiBaseOf, watchBody, files }: GuestRoutesOptions): void {
  const accessOf = (request: FastifyRequest): GuestAccess => request.getDecorator<GuestAccess>('access');
  api.decorateRequest('access', null);
  api.addHook('onRequest', (request, reply, done) => {
    request.setDecorator('access', admit(bearerOf(request), reply.raw));
    done();
  });

  api.register(async (scope) => files.guestRoutes(scope, accessOf));
  api.register(async (app) => {
    rewriteJsonBodies(app, markRounded);
    app.addHook('onRequest', (request, reply, done) => {
      watchBody(accessOf(request).linkId, request, reply);
      done();
    });

    app.get('/link', (request) => accessOf(request).describe());
    app.post('/runs', async (request, reply) => {
      const run = await accessOf(request).start(runRequestSchema.parse(request.body));
      return jsonOf(run, reply.status(run.hasEnded ? 200 : 202));
    });
    app.post('/runs/find', async (request, reply) =>
      jsonOf(await accessOf(request).findStarted(runRequestSchema.parse(request.body)), reply),
    );
    app.get<ByRun>('/runs/:id', async (request, reply) => {
      const { wait, seen } = followSchema.parse(request.query);
      return jsonOf(await accessOf(request).follow(request.params.id, wait, seen), reply);
    });
    app.post<ByRun>('/runs/:id/cancel', async (request, reply) =>
      jsonOf(await accessOf(request).cancel(request.params.id), reply),
    );
    app.post<ByRun>('/runs/:id/answer', async (request, reply) => {
      const { questionId, action, content } = answerSchema.parse(request.body);
      const answer = action === 'accept' ? { action, content } : { action };
      return jsonOf(await accessOf(request).answer(request.params.id, questionId, answer), reply);
    });

    app.get('/openapi.json', (request) => openApiDocument(accessOf(request).describe(), apiBaseOf(request)));
    app.route({
      method: ['GET', 'POST', 'DELETE'],
      url: '/mcp',
      async handler(request, reply) {
        const { serveLinkAsMcp } = await import('./mcp.ts');
        return serveLinkAsMcp(accessOf(request), apiBaseOf(request), request, reply);
      },
    });
  });
}

function jsonOf({ json }: RunReply, reply: FastifyReply): string {
  reply.type('application/json; charset=utf-8');
  return json;
}
