import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { z } from 'zod';
import { hostSchema, listedHostSchema } from '../../platform/sandbox/host-schema.ts';
import { splitCommandLine } from './command-line.ts';
import { allowanceLimits } from './contract/confinement.ts';
import { serverLimits } from './contract/servers.ts';
import { type Launch, urlProblem } from './launch.ts';

export const serverName = z
  .string()
  .trim()
  .min(1, 'Give the server a name.')
  .max(serverLimits.nameLength)
  .regex(/^(?!\.\.?$)[^/\p{C}]*$/u, 'A name cannot hold a slash or an invisible character, or be only dots.');

const startSeconds = z.number().min(1).max(serverLimits.maxStartSeconds).optional();

/** A path as people type or paste it: perhaps in quotes, perhaps starting with a tilde. */
export const typedPath = z
  .string()
  .trim()
  .min(1)
  .transform((path) => resolve(homedir(), path.replace(/^(["'])(.*)\1$/, '$2').replace(/^~(?=$|[\\/])/, '.')));

const paths = z.array(typedPath).max(allowanceLimits.entries);
const lists = z
  .strictObject({ read: paths, write: paths, hide: paths, hosts: z.array(hostSchema).max(allowanceLimits.entries) })
  .partial();

export const allowanceChangeSchema = z
  .strictObject({
    add: lists,
    remove: lists.extend({ hosts: z.array(listedHostSchema).max(allowanceLimits.entries).optional() }),
    network: z.enum(['public', 'listed', 'none']),
    unconfined: z.boolean(),
  })
  .partial();

/** What every way of connecting a server takes. */
const settings = {
  allow: allowanceChangeSchema.default({}),
  replace: z.boolean().default(false),
  searchPath: z.string().optional(),
  startSeconds,
};

const commandFields = {
  command: z.string().default(''),
  args: z.array(z.string()).default([]),
  commandLine: z.string().optional(),
  cwd: typedPath.prefault('~'),
  env: z.record(z.string().regex(/^[^=\0]+$/), z.string()).default({}),
};

const urlFields = {
  url: z
    .string()
    .trim()
    .check(({ value, issues }) => {
      const message = urlProblem(value);
      if (message) issues.push({ code: 'custom', message, input: value });
    })
    .optional(),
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
};

/** A body gives a `url`, a `command` with its `args`, or a whole `commandLine`. Each comes out as `launch`. */
export const connectSchema = z
  .object({ name: serverName, ...settings, ...commandFields, ...urlFields })
  .transform(({ url, headers, oauth, command, args, commandLine, cwd, env, ...rest }, { issues }) => {
    const words = commandLine === undefined ? { command, args, env } : splitCommandLine(commandLine);
    const launch: Launch =
      url === undefined
        ? { command: words.command.trim(), args: words.args, cwd, env: { ...words.env, ...env } }
        : { url, headers, oauth };
    if ('command' in launch && !launch.command) {
      issues.push({
        code: 'custom',
        path: ['command'],
        message: 'Give the command that starts the server.',
        input: command,
      });
    }
    return { ...rest, launch };
  });

export const reconnectSchema = z.object({ startSeconds });

const pickSchema = z.object({ name: z.string(), as: serverName.optional(), fingerprint: z.string().optional() });
/** One server of a config file that the owner wants connected. */
export type PickedServer = z.infer<typeof pickSchema>;

export const picksSchema = z.object({ file: typedPath, servers: z.array(pickSchema).min(1), ...settings });
