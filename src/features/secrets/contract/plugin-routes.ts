import { z } from 'zod';
import { route, typed } from '../../../platform/contract/route.ts';
import type { SecretView } from './secrets.ts';

/** The Hermes plugin answers this itself, in `hermes/secret_entry.py`, so that no value passes the agent's door. */
export const saveFromDesktop = route('POST', '/secrets', {
  body: z.object({
    name: z.string(),
    value: z.string(),
    username: z.string(),
    hosts: z.string(),
    tell: z.boolean(),
    inEnv: z.boolean(),
  }),
  reply: typed<SecretView & { inEnv: boolean }>(),
});
