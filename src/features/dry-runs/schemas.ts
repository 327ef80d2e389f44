import { resolve } from 'node:path';
import { z } from 'zod';
import { hostSchema } from '../../platform/sandbox/host-schema.ts';
import { type Allowed, dryRunLimits } from './contract/dry-runs.ts';

const text = z.string().refine((value) => !value.includes('\0'), 'It must hold no NUL character.');
const line = text.max(4096);
const absolutePath = line.startsWith('/', 'Give an absolute path.');
const size = z.strictObject({ rows: z.int().min(0).max(9999), columns: z.int().min(0).max(9999) });

const key = line.regex(/^[A-Za-z_]\w*$/, "Give the variable's name, not its value.");
const unique = (entries: string[]): string[] => [...new Set(entries)];

export const allowedSchema = z.strictObject({
  hosts: z.array(hostSchema).max(dryRunLimits.allowedEntries).transform(unique).default([]),
  keys: z.array(key).max(dryRunLimits.allowedEntries).transform(unique).default([]),
  paths: z
    .array(absolutePath.transform((path) => resolve(path)))
    .max(dryRunLimits.allowedEntries)
    .transform(unique)
    .optional(),
});

/** Takes `ends` out of a request's body, and leaves the rest to that request's schema. */
export const endingSchema = z.looseObject({ ends: z.union([z.literal(true), z.array(z.string())]).optional() });

const allowedChangeSchema = z.strictObject({
  ...endingSchema.shape,
  add: allowedSchema.prefault({}),
  remove: allowedSchema.prefault({}),
});

export const allowedAnewSchema = allowedSchema.extend(endingSchema.shape);

/** What is allowed after an `AllowedChange`. */
export function allowedAfter(change: unknown, before: Allowed): Allowed {
  const { add, remove } = allowedChangeSchema.parse(change);
  const after = (list: keyof Allowed): string[] =>
    unique([...(before[list] ?? []), ...(add[list] ?? [])]).filter((entry) => !remove[list]?.includes(entry));
  return allowedSchema.parse({ hosts: after('hosts'), keys: after('keys'), paths: after('paths') });
}

export const startSchema = z.strictObject({
  ...endingSchema.shape,
  root: line,
  scope: line.min(1).optional(),
  copy: z.boolean().optional(),
  unconfined: z.boolean().optional(),
  testCommand: line.optional(),
  ignore: z.array(line).max(1000).optional(),
  hide: z.array(absolutePath).max(dryRunLimits.allowedEntries).optional(),
});

export const applySchema = z.strictObject({
  changes: z
    .array(
      z.strictObject({
        id: z.string(),
        hunks: z.array(z.int().min(0)).min(1).optional(),
        reviewed: z.boolean().optional(),
      }),
    )
    .min(1),
  confirmHighRisk: z.boolean().optional(),
});

export const verifySchema = z.strictObject({
  testCommand: line.optional(),
  approve: line.optional(),
  remember: z.boolean().optional(),
});

export const offSchema = z.strictObject({ keep: z.boolean().optional(), discard: z.boolean().optional() });

export const shownOffSchema = offSchema.extend({ version: z.string().optional(), undoAt: z.number().optional() });

export const undoSchema = z.strictObject({ at: z.number().optional() });

export const commandSchema = z.strictObject({
  command: z.array(text).min(1),
  cwd: absolutePath.optional(),
  env: z.record(text, text).optional(),
  umask: z.int().min(0).max(0o777).optional(),
  terminal: size.optional(),
  input: z.boolean().optional(),
  keepWarm: z.boolean().optional(),
});

export const inputSchema = z.union([
  z.strictObject({ stdin: z.string() }),
  z.strictObject({ end: z.literal(true) }),
  z.strictObject({ resize: size }),
  z.strictObject({ signal: z.enum(['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGKILL']) }),
]);

export const askSchema = z.discriminatedUnion('action', [
  z.strictObject({ action: z.literal('apply'), paths: z.array(line).max(1000).optional() }),
  z.strictObject({ action: z.literal('discard') }),
  offSchema.extend({ action: z.literal('off') }),
  z.strictObject({ action: z.literal('verify'), testCommand: line.optional() }),
  allowedSchema.extend({ action: z.literal('allow') }),
]);
