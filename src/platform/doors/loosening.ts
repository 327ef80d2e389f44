import type { FastifyRequest, RouteOptions } from 'fastify';
import type { Route } from '../contract/route.ts';

/** What the signer of a request reads in place of its body. */
export type Entries = Record<string, unknown>;

declare module 'fastify' {
  interface FastifyContextConfig {
    route?: Route;
    loosens?(request: FastifyRequest): boolean;
    describe?(request: FastifyRequest): Entries | Promise<Entries>;
  }
}

/** Any owner's request that is not a read counts as a loosening, unless its route says otherwise. */
export function isLoosening(request: FastifyRequest): boolean {
  return (
    request.method !== 'GET' && request.method !== 'HEAD' && (request.routeOptions.config.loosens?.(request) ?? true)
  );
}

/** Throws for an owner's route that can loosen, unless the service can tell when it does and say so in words. */
export function refuseUnsignable({ method, url, config }: RouteOptions): void {
  const route = config?.route;
  if (!route || route.method === 'GET' || route.loosens === false) return;
  if (!route.sentence) throw new Error(`${method} ${url} can loosen, so it needs a sentence for the signing page.`);
  if (!config.loosens) throw new Error(`${method} ${url} says "depends", so serve it with a "loosens" function.`);
}

/** Nobody can sign while the service is down, so a flag of `start` that would loosen is turned away. */
export function unsignedFlag(flag: string, remedy: string): Error {
  return new Error(
    `${flag} goes beyond what you have saved, and so needs your passkey. Start without it, then ${remedy}.`,
  );
}
