import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { z } from 'zod';
import { splitCommandLine } from './command-line.ts';
import { serverLimits } from './contract/servers.ts';
import { type Launch, urlProblem } from './launch.ts';

export const serverName = z
  .string()
  .trim()
  .min(1, 'Give the server a name.')
  .max(serverLimits.nameLength)
  .regex(/^(?!\.\.?$)[^/\p{C}]*$/u, 'A name cannot hold a slash or an invisible character, or be only dots.');

export const startSeconds = z.number().min(1).max(serverLimits.maxStartSeconds).optional();

/** A path as people type or paste it: perhaps in quotes, perhaps starting with a tilde. */
export const typedPath = z
  .string()
  .trim()
  .min(1)
  .transform((path) => resolve(homedir(), path.replace(/^(["'])(.*)\1$/, '$2').replace(/^~(?=$|[\\/])/, '.')));

export const commonFields = { replace: z.boolean().default(false), searchPath: z.string().optional(), startSeconds };

const commandServer = z.object({
  command: z.string().trim().min(1, 'Give the command that starts the server.'),
  args: z.array(z.string()).default([]),
  cwd: typedPath.prefault('~'),
  env: z.record(z.string().regex(/^[^=\0]+$/), z.string()).default({}),
});

const urlServer = z.object({
  url: z
    .string()
    .trim()
    .check(({ value, issues }) => {
      const message = urlProblem(value);
      if (message) issues.push({ code: 'custom', message, input: value });
    }),
  headers: z
    .record(
      z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/),
      z
        .string()
        .trim()
        .regex(/^[\t -~]*$/, 'A header takes plain ASCII.'),
    )
    .default({}),
  oauth: z
    .strictObject({
      clientId: z.string(),
      clientSecret: z.string(),
      unattended: z.strictObject({
        issuer: z.url(),
        privateKey: z.string().optional(),
        algorithm: z.string().optional(),
        identityProvider: z
          .strictObject({ tokenEndpoint: z.url(), clientId: z.string(), idToken: z.string() })
          .optional(),
      }),
      clientMetadataUrl: z.url({ protocol: /^https$/ }),
      scope: z.string(),
    })
    .partial()
    .optional(),
});

/** A body gives a `url`, a `command` with its `args`, or a whole `commandLine`. */
export function typedLaunch(body: unknown): Launch {
  const given = z.looseObject({ commandLine: z.string().optional() }).parse(body);
  if (given.url !== undefined) return urlServer.parse(given);
  if (given.commandLine === undefined) return commandServer.parse(given);
  const { env, ...words } = splitCommandLine(given.commandLine);
  const launch = commandServer.parse({ ...given, ...words });
  return { ...launch, env: { ...env, ...launch.env } };
}
