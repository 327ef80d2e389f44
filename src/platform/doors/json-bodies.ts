import { type Readable, Transform } from 'node:stream';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Refusal } from '../contract/errors.ts';
import { limits } from '../contract/limits.ts';
import { parseInSteps, STEP_CHARACTERS } from '../system/parse-in-steps.ts';
import { giveWay, inSlices } from '../system/slices.ts';

/**
 * In this scope a large JSON body is parsed in slices, and each valid piece of a body is read as `rewrite` has left its
 * text.
 */
export function readJsonBodies(app: FastifyInstance, rewrite = (json: string): string => json): void {
  const fastifyParser = app.getDefaultJsonParser('error', 'error');

  function parsePiece(request: FastifyRequest, json: string, isRewritten = false): unknown {
    let value: unknown;
    fastifyParser(request, json, (error, parsed) => {
      if (error) throw faultIn(json) ?? error;
      value = parsed;
    });
    const rewritten = isRewritten ? json : rewrite(json);
    return rewritten === json ? value : parsePiece(request, rewritten, true);
  }

  async function parseBody(request: FastifyRequest, json: string): Promise<unknown> {
    const parse = (piece: string): unknown => parsePiece(request, piece);
    if (json.length <= STEP_CHARACTERS) return parse(json);
    try {
      return await inSlices(parseInSteps(json.replace(/^\ufeff/, ''), { parse, onMembers: refuseIfTooMany }));
    } catch (error) {
      throw error instanceof SyntaxError ? new Refusal('invalid_request', `${error.message}.`) : error;
    }
  }

  app.removeContentTypeParser('application/json');
  app.addContentTypeParser('application/json', { parseAs: 'string' }, parseBody);
}

/** A body that arrives in slices. Several large ones would otherwise be read and decoded in one turn of the event loop. */
export function paced(body: Readable): Readable {
  const slices = new Transform({
    async transform(chunk, _encoding, done) {
      await giveWay();
      done(null, chunk);
    },
  });
  return body.once('error', (error) => slices.destroy(error)).pipe(slices.on('error', () => {}));
}

/** Fastify calls a body invalid also when it only has a name that could reach a prototype. */
function faultIn(json: string): Refusal | undefined {
  try {
    JSON.parse(json);
  } catch {
    return undefined;
  }
  return new Refusal('invalid_request', 'No property may be named "__proto__", nor "prototype" within "constructor".');
}

/** Listing an object's members cannot be done in slices. */
function refuseIfTooMany(members: number): void {
  if (members > limits.objectMembers) {
    throw new Refusal('too_large', `An object in the request has more than ${limits.objectMembers} properties.`);
  }
}
