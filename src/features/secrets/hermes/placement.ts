import type { FastifyInstance } from 'fastify';
import { serve } from '../../../platform/doors/serve.ts';
import { hermesRoutes } from '../contract/routes.ts';

/**
 * Says where a value that is typed into Hermes belongs: the flags for `sharelet secret set`, and whether it also goes
 * into the profile's `.env`. Hermes reads its own credentials from there, and the vault then only masks them.
 */
export function placementRoutes(app: FastifyInstance): void {
  serve(app, hermesRoutes.placement, ({ body: { isCredential, inEnv, tell, username, hosts } }) => {
    const env = inEnv || (isCredential && !hosts) ? { passThrough: !isCredential } : null;
    // No form in Hermes shows a secret's rules, so a new value leaves those that it does not name.
    const flags = [
      env && '--mask-only',
      tell && '--tell-agent',
      username && `--username=${username}`,
      hosts && `--host=${hosts}`,
    ];
    return { flags: flags.flatMap((flag) => flag || []), env };
  });
}
