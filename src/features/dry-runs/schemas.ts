import { resolve } from 'node:path';
import { z } from 'zod';
import type { Json } from '../../platform/contract/json.ts';
import { DOTS } from '../../platform/passkeys/conceal.ts';
import { hostSchema } from '../../platform/sandbox/host-schema.ts';
import { holdsCredential } from '../../platform/vault/credential-names.ts';
import { hideNamed } from '../../platform/vault/credential-text.ts';
import { type Allowed, dryRunLimits } from './contract/dry-runs.ts';

const text = z.string().refine((value) => !value.includes('\0'), 'It must hold no NUL character.');
const line = text.max(4096);
const absolutePath = line.startsWith('/', 'Give an absolute path.');
const size = z.strictObject({ rows: z.int().min(0).max(9999), columns: z.int().min(0).max(9999) });

const key = line.regex(/^[A-Za-z_]\w*$/, "Give the variable's name, not its value.");
const unique = (entries: string[]): string[] => [...new Set(entries)];

const allowedSchema = z.strictObject({
  hosts: z.array(hostSchema).max(dryRunLimits.allowedEntries).transform(unique).default([]),
  keys: z.array(key).max(dryRunLimits.allowedEntries).transform(unique).default([]),
  paths: z
    .array(absolutePath.transform((path) => resolve(path)))
    .max(dryRunLimits.allowedEntries)
    .transform(unique)
    .optional(),
});

/**
 * A part of each request that can end running commands: those of `DryRun.running` that the owner has agreed to end, or
 * `true` for any. Unless it covers them, the request is refused with `confirmation_required` and `data.running`.
 */
const ends = z.union([z.literal(true), z.array(z.string())]).optional();

/** The caller's `GHOST_RUN_TEST`. */
const testCommand = line.optional();

export const setAllowedSchema = allowedSchema.extend({ ends });

export const changeAllowedSchema = z.strictObject({
  add: allowedSchema.prefault({}),
  remove: allowedSchema.prefault({}),
  ends,
});

/** What is allowed after a change, which leaves the other entries as they are. Throws if a list grows too long. */
export function allowedAfter({ add, remove }: AllowedChange, before: Allowed): Allowed {
  const after = (list: keyof Allowed): string[] =>
    unique([...(before[list] ?? []), ...(add?.[list] ?? [])]).filter((entry) => !remove?.[list]?.includes(entry));
  return allowedSchema.parse({ hosts: after('hosts'), keys: after('keys'), paths: after('paths') });
}

export const startSchema = z.strictObject({
  ends,
  root: line,
  scope: line.min(1).optional(),
  /** A full copy in place of an overlay. */
  copy: z.boolean().optional(),
  /** Accepts a copy with no confinement, where nothing can confine. */
  unconfined: z.boolean().optional(),
  testCommand,
  /** The caller's `GHOST_RUN_IGNORE`, as patterns. */
  ignore: z.array(line).max(1000).optional(),
  /** More paths to hide from commands. */
  hide: z.array(absolutePath).max(dryRunLimits.allowedEntries).optional(),
});

const chosenChange = z.strictObject({
  /** One that is not current refuses the whole request, with `conflict`. */
  id: z.string(),
  /** Indexes into `ChangeDetail.hunks`. */
  hunks: z.array(z.int().min(0)).min(1).optional(),
  /** The owner has looked at this `edited_first` change, and wants it all the same. */
  reviewed: z.boolean().optional(),
});

export const applySchema = z.strictObject({
  changes: z.array(chosenChange).min(1),
  /** Without it, a high risk refuses the whole request, with `confirmation_required`. */
  confirmHighRisk: z.boolean().optional(),
  ends,
});

/** With `at`, only if that is still the time of `DryRun.undoable`. */
export const undoSchema = z.strictObject({ at: z.number().optional(), ends });

/** With `version`, only if that is still the version of the changes. */
export const discardSchema = z.strictObject({ version: z.string().optional(), ends });

/** With changes and neither of these, switching off is refused with `confirmation_required`. */
const keepOrDiscard = z.strictObject({ keep: z.boolean().optional(), discard: z.boolean().optional() });

/**
 * With `version`, `discard` drops only those changes, and the undo only if `undoAt` names it. An undo that is not
 * dropped outlasts the dry run.
 */
export const offSchema = keepOrDiscard.extend({ version: z.string().optional(), undoAt: z.number().optional(), ends });

export const verifySchema = z.strictObject({
  testCommand,
  /** The exact command that the owner was shown. Until it is approved: `confirmation_required`, with `data.command`. */
  approve: line.optional(),
  /** Keeps the approval for this folder and command. */
  remember: z.boolean().optional(),
});

export const commandSchema = z.strictObject({
  command: z.array(text).min(1),
  /** As in the real folder. The root by default. */
  cwd: absolutePath.optional(),
  /** Keys are taken out of it. The service's own by default, as is `umask`. */
  env: z.record(text, text).optional(),
  umask: z.int().min(0).max(0o777).optional(),
  terminal: size.optional(),
  /** Whether input will follow. Otherwise the command reads an empty one. */
  input: z.boolean().optional(),
  /** For a burst of short commands: they share a mount for up to two seconds, and may miss the owner's edits in that time. */
  keepWarm: z.boolean().optional(),
});

export const inputSchema = z.union([
  z.strictObject({ stdin: z.string() }),
  z.strictObject({ end: z.literal(true) }),
  z.strictObject({ resize: size }),
  z.strictObject({ signal: z.enum(['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGKILL']) }),
]);

/** What only the owner may do. Each files an approval of the kind `dry_run_<action>`, and is carried out on a yes. */
export const askSchema = z.discriminatedUnion('action', [
  // Without `paths`, every change. A folder stands for all in it.
  z.strictObject({ action: z.literal('apply'), paths: z.array(line).max(1000).optional() }),
  z.strictObject({ action: z.literal('discard') }),
  keepOrDiscard.extend({ action: z.literal('off') }),
  z.strictObject({ action: z.literal('verify'), testCommand }),
  allowedSchema.extend({ action: z.literal('allow') }),
]);

/** A test command as the signing page shows it. One such as `TOKEN=… npm test` holds a credential. */
export function withoutCredentials(command: Json): Json {
  return hideNamed(String(command), { isCredential: holdsCredential, hide: () => DOTS });
}

export type AllowedChange = z.input<typeof changeAllowedSchema>;
export type StartRequest = z.input<typeof startSchema>;
export type ApplyRequest = z.input<typeof applySchema>;
export type OffRequest = z.input<typeof offSchema>;
export type VerifyRequest = z.input<typeof verifySchema>;
export type CommandRequest = z.input<typeof commandSchema>;
export type CommandInput = z.input<typeof inputSchema>;
export type AskRequest = z.input<typeof askSchema>;
export type Ends = z.input<typeof ends>;
