import type { FastifyRequest, RouteShorthandOptions } from 'fastify';

declare module 'fastify' {
  interface FastifyContextConfig {
    loosens?(request: FastifyRequest): boolean;
  }
}

type Marked = Pick<RouteShorthandOptions, 'config'>;

/** For an owner's route that can do either. Asked once the body is read, and before it is checked. */
export function loosensIf(loosens: (request: FastifyRequest) => boolean): Marked {
  return { config: { loosens } };
}

/** For an owner's route that only tightens, or changes no grant. */
export const loosensNothing: Marked = loosensIf(() => false);

/** Any owner's request that is not a read counts as a loosening, unless its route says otherwise. */
export function isLoosening(request: FastifyRequest): boolean {
  return (
    request.method !== 'GET' && request.method !== 'HEAD' && (request.routeOptions.config.loosens?.(request) ?? true)
  );
}

/** Nobody can sign while the service is down, so a flag of `start` that would loosen is turned away. */
export function unsignedFlag(flag: string, remedy: string): Error {
  return new Error(
    `${flag} goes beyond what you have saved, and so needs your passkey. Start without it, then ${remedy}.`,
  );
}
