import type { FastifyInstance, FastifyReply } from 'fastify';
import type { Guard, HermesCall, MatchedGuard, OwnMasking } from '../calls/guard.ts';
import type { Pipeline } from '../calls/pipeline.ts';
import { Refusal } from '../contract/errors.ts';
import { numberMark } from '../contract/exact-numbers.ts';
import type { JsonObject } from '../contract/json.ts';
import type { Core } from '../core.ts';
import { bearerOf, omitBrowserHeaders, signalOf } from '../doors/http.ts';
import { readJsonBodies } from '../doors/json-bodies.ts';
import { markRounded } from '../doors/rounded-numbers.ts';
import { type Checked, serve } from '../doors/serve.ts';
import { maskedResult } from '../vault/masked-text.ts';
import { bridge } from './contract/routes.ts';

/** What the service knows of Hermes's tools now, by their names there. */
interface KnownTools {
  isOurs(tool: string): boolean;
  /** It is an MCP tool that matches its pin. */
  isAccepted(tool: string): boolean;
}

type Asked = Checked<typeof bridge.beforeCall>;

/** The pipeline's adapter for Hermes, which asks before it runs a tool and again with the result. */
export function serveCalls(app: FastifyInstance, core: Core, pipeline: Pipeline, known: KnownTools): void {
  function callOf({ request: { agent }, body }: Asked, reply: FastifyReply): HermesCall {
    const { tool: name, place } = body.call;
    const args = body.call.args as JsonObject;
    return { tool: { name }, args, asked: args, place, isOurs: known.isOurs(name), agent, signal: signalOf(reply) };
  }

  /** A guard that sees every call meets one of our tools when Hermes passes it on, and must not ask the owner twice. */
  function guardsOf({ body }: Asked, { isOurs }: HermesCall): Guard[] {
    const named = pipeline.guards().filter(({ id }) => body.guards.includes(id));
    if (named.length < new Set(body.guards).size) {
      throw new Refusal('conflict', 'The plugin named a guard that this service does not have. Restart Hermes.');
    }
    return named.filter(({ onlyInHermes }) => onlyInHermes || !isOurs);
  }

  /** Hermes's own tools go on during a pause, so only what has changed since the call began refuses it. */
  function recheckOf({ request, body }: Asked): () => void {
    const { tool } = body.call;
    const isOffered = (): boolean => known.isOurs(tool) || known.isAccepted(tool);
    const [wasPaused, wasOffered] = [core.pause.isOn(), isOffered()];
    return () => {
      core.agents.admit(bearerOf(request));
      if (!wasPaused) core.pause.refuseIfOn();
      if (wasOffered && !isOffered()) {
        throw new Refusal('not_found', `There is no tool named ${tool} now. It may be held for the owner's review.`);
      }
    };
  }

  function masked(text: string, own: OwnMasking[]): string {
    const masking = pipeline.masking(own, text);
    return masking ? maskedResult(text, masking) : text;
  }

  app.register(async (scope) => {
    // Hermes runs the call with its own numbers. As text, a long id is shown and approved with every digit.
    readJsonBodies(scope, (json) => markRounded(json).replaceAll(numberMark, ''));
    scope.addHook('onRequest', (_request, reply, done) => {
      omitBrowserHeaders(reply);
      done();
    });

    serve(scope, bridge.beforeCall, async (asked, reply) => {
      const call = callOf(asked, reply);
      // One that was switched off meanwhile is passed over.
      const guards = guardsOf(asked, call).filter((guard) => guard.calls?.());
      const passage = pipeline.begin(call, guards as MatchedGuard[]);
      try {
        await pipeline.before(passage, recheckOf(asked));
      } catch (error) {
        throw await pipeline.refusalOf(error, passage);
      }
      const { result, through, notes } = passage;
      if (result !== undefined) return { result, notes };
      return { args: passage.call.args === call.args ? undefined : passage.call.args, through, notes };
    });

    serve(scope, bridge.afterCall, async (asked, reply) => {
      const call = callOf(asked, reply);
      const passage = pipeline.begin(call, guardsOf(asked, call) as MatchedGuard[]);
      passage.notes = asked.body.notes as JsonObject;
      try {
        const result = masked(await pipeline.after(passage, asked.body.result, String), passage.maskings);
        return result === asked.body.result ? {} : { result };
      } catch (error) {
        throw await pipeline.refusalOf(error, passage);
      }
    });
  });

  serve(app, bridge.maskTexts, async ({ body: { texts, ...source } }) => {
    const own = await pipeline.maskingsFor(source);
    const all = texts.map((text) => masked(text, own));
    return { changed: [...all.entries()].filter(([index, text]) => text !== texts[index]) };
  });
}
