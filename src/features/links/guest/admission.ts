import type { FastifyReply, FastifyRequest } from 'fastify';
import type { PublicAddress } from '../../../platform/address/public-address.ts';
import { bearerOf, isDirect } from '../../../platform/doors/http.ts';
import { keepConnection } from '../../../platform/doors/idle-connections.ts';
import type { GuestDoor } from '../../../platform/feature.ts';
import { linkLimits } from '../contract/limits.ts';
import { type AccessOptions, GuestAccess } from './access.ts';
import { RefusalRate } from './refusal-rate.ts';
import { declaredBytesOf, guardAgainstSlowSenders } from './slow-clients.ts';
import { TunnelPlaces } from './tunnel-places.ts';

const STRANGERS = '';

/** What a request to a link's API must pass before any of its body is read. Each throws a refusal. */
export interface Admission {
  admit(request: FastifyRequest, reply: FastifyReply, door: GuestDoor): GuestAccess;
  /** Returns the most bytes that it will be read for. */
  admitJsonBody(access: GuestAccess, request: FastifyRequest, reply: FastifyReply): number;
}

export function createAdmission(options: AccessOptions, address: PublicAddress): Admission {
  const watchBody = guardAgainstSlowSenders();
  const places = new TunnelPlaces(address);
  const refusals = new RefusalRate();

  function checkToken(request: FastifyRequest, reply: FastifyReply, door: GuestDoor): GuestAccess {
    try {
      return new GuestAccess(options, bearerOf(request), door, reply.raw);
    } catch (refusal) {
      const objection = refusals.objectionTo(STRANGERS);
      // Many requests sent ahead on one connection are all answered in one turn of the event loop.
      if (objection) reply.header('connection', 'close');
      else refusals.count(STRANGERS, 1);
      throw objection ?? refusal;
    }
  }

  return {
    admit(request, reply, door) {
      const access = checkToken(request, reply, door);
      keepConnection(reply.raw);
      if (door === 'public' && !isDirect(request)) access.mayHold = places.take(access.linkId, reply.raw);
      return access;
    },
    admitJsonBody(access, request, reply) {
      const bytes = declaredBytesOf(request);
      if (bytes === 0) return 0;
      const objection = refusals.objectionTo(access.linkId);
      if (objection) throw objection;
      watchBody(access.linkId, request, reply);
      const { socket } = request;
      const readBefore = socket.bytesRead;
      reply.raw.once('close', () => {
        if (access.hasStartedRun) return;
        // The MCP endpoint refuses with a status of 200, so a body counts by its size whatever the reply.
        const bySize = Math.floor((socket.bytesRead - readBefore || 0) / linkLimits.bytesPerRefusal);
        refusals.count(access.linkId, bySize + Number(reply.raw.statusCode >= 400));
      });
      return bytes;
    },
  };
}
