import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { numberMark } from '../contract/exact-numbers.ts';
import type { Json, JsonObject } from '../contract/json.ts';
import { limits } from '../contract/limits.ts';
import { rewriteJsonBodies, signalOf } from '../doors/http.ts';
import { markRounded } from '../doors/rounded-numbers.ts';
import type { Coverage, HermesCall, HermesGuard, Ruling } from './types.ts';

const ANSWER_SECONDS = 10;
/** A whole conversation, or all that a command printed, with room for JSON's escapes. */
const TEXTS_BYTES = 128 * 1024 * 1024;

export const placeSchema = z.object({
  process: z.int(),
  parentProcess: z.int(),
  conversation: z.string(),
  ancestors: z.array(z.string()),
  chat: z.string(),
  typedIn: z.string(),
  task: z.string(),
  platform: z.string(),
  directory: z.string(),
  backend: z.string(),
});
const callSchema = z.object({
  call: z.object({ tool: z.string(), args: z.record(z.string(), z.unknown()), place: placeSchema }),
  guards: z.array(z.string()),
});
const resultSchema = callSchema.extend({ result: z.string(), notes: z.record(z.string(), z.unknown()) });
const textsSchema = z.object({ texts: z.array(z.string()), place: placeSchema, command: z.string() });

/** A coverage as regular expressions that Python and JavaScript read alike. */
export interface CoveragePattern {
  guard: string;
  tools: string;
  mentioning?: string;
  within?: readonly string[];
  seconds: number;
}

export function patternsOf(guards: HermesGuard[], stage: 'calls' | 'results'): CoveragePattern[] {
  return guards.flatMap((guard) => {
    const coverage = guard[stage]?.();
    if (!coverage || coverage.tools.length === 0 || coverage.mentioning?.length === 0) return [];
    return { guard: guard.name, ...patternOf(coverage) };
  });
}

function patternOf({
  tools,
  except = [],
  mentioning,
  matching,
  within,
  seconds = 0,
}: Coverage): Omit<CoveragePattern, 'guard'> {
  const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const anyOf = (names: readonly string[]): string =>
    `(?:${names.map((name) => name.split(/\*+/).map(literal).join('.*')).join('|')})`;
  return {
    tools: `(?!${anyOf(except)}$)${anyOf(tools)}`,
    mentioning: mentioning
      ?.map(literal)
      .concat(matching ?? [])
      .join('|'),
    within,
    seconds: Math.max(seconds, ANSWER_SECONDS),
  };
}

/** The plugin names the guards whose coverage matched. One that was switched off meanwhile is passed over. */
export function guardRoutes(
  app: FastifyInstance,
  guards: () => HermesGuard[],
  isOurs: (tool: string) => boolean,
): void {
  const options = { bodyLimit: limits.resultBytes };
  // Hermes runs the call with its own numbers. As text, a long id is shown and approved with every digit.
  rewriteJsonBodies(app, (json) => markRounded(json).replaceAll(numberMark, ''));

  function callOf({ call }: z.infer<typeof callSchema>, { agent }: FastifyRequest, reply: FastifyReply): HermesCall {
    const args = call.args as JsonObject;
    return { ...call, args, asked: args, isOurs: isOurs(call.tool), agent, signal: signalOf(reply) };
  }

  app.post('/hermes/calls', options, async (request, reply) => {
    const body = callSchema.parse(request.body);
    const call = callOf(body, request, reply);
    const notes: Record<string, Json | undefined> = {};
    let args: JsonObject | undefined;
    let through: Ruling['through'];
    for (const guard of guards()) {
      if (!body.guards.includes(guard.name) || !guard.calls?.()) continue;
      const ruling = await guard.before?.({ ...call, args: args ?? call.args, runner: through?.runner });
      notes[guard.name] = ruling?.note;
      if (ruling?.result !== undefined) return { result: ruling.result, notes };
      args = ruling?.args ?? args;
      through ??= ruling?.through;
    }
    return { args, through, notes };
  });

  app.post('/hermes/results', options, async (request, reply) => {
    const body = resultSchema.parse(request.body);
    const call = callOf(body, request, reply);
    let { result } = body;
    for (const guard of guards().toReversed()) {
      if (!body.guards.includes(guard.name) || !guard.after) continue;
      result = await guard.after(call, result, body.notes[guard.name] as Json | undefined);
    }
    return result === body.result ? {} : { result };
  });
}

/** Answers with only the texts that changed, each beside its index. */
export function textRoutes(app: FastifyInstance, guards: () => HermesGuard[]): void {
  app.post('/hermes/texts', { bodyLimit: TEXTS_BYTES }, async (request) => {
    const { texts, ...source } = textsSchema.parse(request.body);
    let masked = texts;
    for (const guard of guards().toReversed()) {
      const mask = guard.masksTexts?.() && (await guard.maskingFor?.(source));
      if (mask) masked = masked.map((text) => mask(text));
    }
    return { changed: [...masked.entries()].filter(([index, text]) => text !== texts[index]) };
  });
}
