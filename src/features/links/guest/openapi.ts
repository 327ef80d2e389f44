import type { Json, JsonObject, JsonSchema } from '../../../platform/contract/json.ts';
import { limits } from '../../../platform/contract/limits.ts';
import { presentations, uploadKeyword } from '../../../platform/contract/tool-data.ts';
import type { GuestLink } from '../contract/links.ts';
import { requestIdPattern } from '../schemas.ts';

const text = { type: 'string' };
const ref = (name: string): JsonObject => ({ $ref: `#/components/schemas/${name}` });
const object = (required: string[], properties: JsonObject): JsonSchema => ({ type: 'object', required, properties });
const json = (schema: JsonSchema): JsonObject => ({ content: { 'application/json': { schema } } });
const bytes = { content: { 'application/octet-stream': {} } };
const refused = { default: { description: 'Refused, at no cost in runs', ...json(ref('Refusal')) } };
const runReply = { 200: { description: 'The run', ...json(ref('Run')) }, ...refused };
const inPath = (name: string): JsonObject => ({ name, in: 'path', required: true, schema: text });

const schemas: JsonObject = {
  Link: object(['title', 'description', 'schema', 'status', 'runsLeft', 'expiresAt'], {
    title: text,
    description: text,
    schema: { type: 'object' },
    status: { enum: ['active', 'paused', 'held', 'exhausted'] },
    toolAvailable: { type: 'boolean' },
    runsLeft: { type: 'integer' },
    expiresAt: { type: 'string', format: 'date-time' },
    askEachRun: { type: 'boolean' },
    stableAddress: { type: 'boolean' },
  }),
  Run: object(['id', 'state'], {
    id: text,
    state: { enum: ['queued', 'running', 'succeeded', 'failed', 'interrupted', 'cancelled'] },
    revision: { type: 'integer' },
    awaitsApproval: { type: 'boolean' },
    queuePosition: { type: 'integer' },
    retryAfterSeconds: { type: 'integer' },
    progress: object(['progress'], { progress: { type: 'number' }, total: { type: 'number' }, message: text }),
    question: object(['id', 'message', 'schema'], { id: text, message: text, schema: { type: 'object' } }),
    result: object(['content'], {
      presentation: { enum: [...presentations] },
      content: { type: 'array', items: object(['type'], { type: text }) },
      structuredContent: {},
    }),
    error: object(['code', 'message'], { code: text, message: text, reason: text }),
    refunded: { type: 'boolean' },
  }),
  Refusal: object(['error'], {
    error: object(['code', 'message'], {
      code: text,
      message: text,
      fields: { type: 'array', items: object(['pointer', 'message'], { pointer: text, keyword: text, message: text }) },
    }),
  }),
};

const runPaths: JsonObject = {
  '/link': {
    get: {
      operationId: 'getLink',
      summary: 'Runs left, expiry and the open inputs',
      responses: { 200: { description: 'The link', ...json(ref('Link')) }, ...refused },
    },
  },
  '/runs': {
    post: {
      operationId: 'startRun',
      summary: 'Run the tool',
      description: 'The same requestId and input give the same run, so a retry is safe.',
      requestBody: {
        required: true,
        ...json(
          object(['input', 'requestId'], {
            input: ref('Input'),
            requestId: { ...text, pattern: requestIdPattern.source },
          }),
        ),
      },
      responses: { ...runReply, 202: { description: 'The run, which has not ended yet', ...json(ref('Run')) } },
    },
  },
  '/runs/{id}': {
    get: {
      operationId: 'getRun',
      summary: 'The run, as soon as it changes',
      parameters: [
        inPath('id'),
        {
          name: 'wait',
          in: 'query',
          description: `Seconds to wait, at most ${limits.heldRequestSeconds}`,
          schema: { type: 'number', minimum: 0 },
        },
        { name: 'seen', in: 'query', description: 'The revision that you last saw', schema: { type: 'integer' } },
      ],
      responses: runReply,
    },
  },
  '/runs/{id}/cancel': {
    post: { operationId: 'cancelRun', summary: 'Cancel the run', parameters: [inPath('id')], responses: runReply },
  },
  '/runs/{id}/answer': {
    post: {
      operationId: 'answerQuestion',
      summary: "Answer the run's question",
      parameters: [inPath('id')],
      requestBody: {
        required: true,
        ...json(
          object(['questionId', 'action'], {
            questionId: text,
            action: { enum: ['accept', 'decline', 'cancel'] },
            content: { type: 'object' },
          }),
        ),
      },
      responses: runReply,
    },
  },
  '/runs/{id}/files/{file}': {
    get: {
      operationId: 'downloadFile',
      summary: 'Download a file that the result links to as sharelet-file:{file}',
      parameters: [inPath('id'), inPath('file')],
      responses: { 200: { description: 'The file', ...bytes }, ...refused },
    },
  },
};

const inQuery = (name: string, description: string, schema: JsonObject, required = true): JsonObject => ({
  ...{ name, in: 'query', required, description, schema },
});
const uploadExchange: JsonObject = {
  requestBody: { required: true, ...bytes },
  responses: {
    '2XX': {
      description: 'The upload, with the bytes that have arrived',
      ...json(object(['id'], { id: text, name: text, bytes: { type: 'integer' } })),
    },
    ...refused,
  },
};

const uploadPaths: JsonObject = {
  '/uploads': {
    post: {
      operationId: 'uploadFile',
      summary: "Upload a file, and give its id as the input's value",
      parameters: [
        inQuery('name', "The file's name", text),
        inQuery('pointer', 'The input, as a JSON Pointer', text),
        inQuery('size', "The whole file's bytes, if the body is only its first part", { type: 'integer' }, false),
      ],
      ...uploadExchange,
    },
  },
  '/uploads/{id}': {
    post: {
      operationId: 'uploadPart',
      summary: 'Send the next part of a file, or one again',
      parameters: [inPath('id'), inQuery('offset', 'Where in the file the part begins', { type: 'integer' })],
      ...uploadExchange,
    },
  },
};

export function takesUploads({ schema }: GuestLink): boolean {
  return JSON.stringify(schema).includes(`"${uploadKeyword}":`);
}

/** OpenAPI 3.1 for one link. It holds no token. */
export function openApiDocument(link: GuestLink, apiBase: string): JsonObject {
  const rebase = (key: string, value: Json): Json =>
    key === '$ref' && typeof value === 'string' ? value.replace(/^#(?=\/|$)/, '#/components/schemas/Input') : value;
  return {
    openapi: '3.1.0',
    info: { title: link.title, description: describedForPrograms(link), version: '1' },
    servers: [{ url: apiBase }],
    security: [{ token: [] }],
    paths: { ...runPaths, ...(takesUploads(link) && uploadPaths) },
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer', description: 'The part of the link after #' } },
      schemas: { Input: JSON.parse(JSON.stringify(link.schema), rebase), ...schemas },
    },
  };
}

/** The link's description for programs, which never see the page's notice. */
export function describedForPrograms({ description, askEachRun }: GuestLink): string {
  const notice = "The link's owner reads each input and must approve each run, so a run may wait for them.";
  return [description, askEachRun && notice].filter(Boolean).join('\n\n');
}
