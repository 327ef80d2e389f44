import { z } from 'zod';
import type { JsonObject } from '../../../platform/contract/json.ts';
import { route, typed } from '../../../platform/contract/route.ts';
import type { Upload } from '../../../platform/contract/tool-data.ts';
import { runRequestSchema } from '../schemas.ts';
import type { GuestLink } from './links.ts';
import type { Run } from './runs.ts';

/** A link's API, under `/s/api/v1`. The link's token is the key. */
export const guestRoutes = {
  link: route('GET', '/link', { reply: typed<GuestLink>() }),
  /** Spends one run, unless this request has been made before. */
  start: route('POST', '/runs', { body: runRequestSchema, reply: typed<Run>() }),
  /** The run that this request started, if it arrived. It starts none. */
  find: route('POST', '/runs/find', { body: runRequestSchema, reply: typed<Run>() }),
  /** Waits up to `wait` seconds for a change after revision `seen`. */
  follow: route('GET', '/runs/:id', {
    query: z.object({ wait: z.coerce.number<number>().min(0).default(0), seen: z.coerce.number<number>().optional() }),
    reply: typed<Run>(),
  }),
  cancel: route('POST', '/runs/:id/cancel', { reply: typed<Run>() }),
  answer: route('POST', '/runs/:id/answer', {
    body: z.object({
      questionId: z.string(),
      action: z.enum(['accept', 'decline', 'cancel']),
      content: z.custom<JsonObject>().default({}),
    }),
    reply: typed<Run>(),
  }),
  download: route('GET', '/runs/:run/files/:id', { reply: typed<Blob>() }),
  /** The body is the file's bytes. With the file's `size`, it may be only the first of them. */
  upload: route('POST', '/uploads', {
    query: z.object({
      pointer: z.string().max(2000),
      name: z.string().min(1).max(1000),
      size: z.coerce.number<number>().int().min(0).optional(),
    }),
    reply: typed<Upload>(),
  }),
  uploadPart: route('POST', '/uploads/:id', {
    query: z.object({ offset: z.coerce.number<number>('must be the number of bytes before this part').int().min(0) }),
    reply: typed<Upload>(),
  }),
  removeUpload: route('DELETE', '/uploads/:id', { reply: typed<object>() }),
  openApi: route('GET', '/openapi.json', { reply: typed<object>() }),
  /** The link as an MCP server. The protocol also sends `GET` and `DELETE` here. */
  mcp: route('POST', '/mcp', { reply: typed<unknown>() }),
};
