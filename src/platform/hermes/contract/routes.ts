import { z } from 'zod';
import type { JsonObject } from '../../contract/json.ts';
import { limits } from '../../contract/limits.ts';
import { route, typed } from '../../contract/route.ts';
import { coveredCallSchema, placeSchema } from '../schemas.ts';

/** What the plugin in `hermes/` asks, on the agent's door. */
export const bridge = {
  hello: route('POST', '/hermes/hello', { body: z.object({ home: z.string() }), reply: typed<{ isYours: boolean }>() }),
  /** Its reply stays open, and carries one job a line. */
  attach: route('POST', '/hermes/processes', { body: z.object({ process: z.int() }), reply: typed<never>() }),
  answerJob: route('POST', '/hermes/jobs/:id', {
    body: z.object({ output: z.unknown().optional(), error: z.string().optional() }),
    bodyLimit: limits.resultBytes,
    reply: typed<object>(),
  }),
  command: route('POST', '/hermes/commands', {
    body: z.object({ name: z.string(), text: z.string(), place: placeSchema }),
    reply: typed<{ text: string }>(),
  }),
  /** Calls a tool that only Hermes gets. */
  tool: route('POST', '/hermes/tools', { body: z.object({ name: z.string() }), reply: typed<object>() }),
  beforeCall: route('POST', '/hermes/calls', {
    body: coveredCallSchema,
    bodyLimit: limits.resultBytes,
    reply: typed<{ args?: JsonObject; result?: string; through?: JsonObject; notes: JsonObject }>(),
  }),
  /** Answers with a result only if it has changed. */
  afterCall: route('POST', '/hermes/results', {
    body: coveredCallSchema.extend({ result: z.string(), notes: z.record(z.string(), z.unknown()) }),
    bodyLimit: limits.resultBytes,
    reply: typed<{ result?: string }>(),
  }),
  /** Answers with only the texts that changed, each beside its index. */
  maskTexts: route('POST', '/hermes/texts', {
    body: z.object({ texts: z.array(z.string()), place: placeSchema, command: z.string() }),
    // A whole conversation, or all that a command printed, with room for JSON's escapes.
    bodyLimit: 128 * 1024 * 1024,
    reply: typed<{ changed: [number, string][] }>(),
  }),
};
