import { z } from 'zod';
import { limits } from '../../platform/contract/limits.ts';
import { seenField } from '../../platform/doors/seen.ts';
import { linkLimits } from './contract/limits.ts';
import { inputRulesSchema, ruleChangesSchema } from './inputs/rules-schema.ts';

/** A whole number in a query. */
export const count = z.coerce.number<number>().int().min(1);

const name = z.string().trim().min(1).max(limits.titleLength);

const settings = {
  title: name,
  description: z.string().trim().max(linkLimits.descriptionLength),
  runsLimit: z.int().min(1).max(linkLimits.runs),
  ratePerMinute: z.int().min(0).max(linkLimits.ratePerMinute),
  parallel: z.int().min(1).max(linkLimits.parallel),
  askEachRun: z.boolean(),
  inputs: inputRulesSchema,
  /** The tool's fingerprint, as the owner's confirmation for a tool that is not read-only. */
  confirm: z.string(),
  /** Raise the lifetime ceiling if it leaves fewer runs than the link asks for, or keep it. */
  ceiling: z.enum(['raise', 'keep']),
};

const life = z
  .int()
  .min(linkLimits.minLifeSeconds, 'A link lasts at least a second.')
  .max(limits.maxLifeSeconds, 'A link lasts at most 366 days.');

export const linkRequestSchema = z
  .strictObject({ ...settings, lifeSeconds: life, localOnly: z.boolean() })
  .partial()
  .extend({ toolId: z.string() });

export const namedLinksSchema = linkRequestSchema.extend({
  holders: z
    .array(name)
    .min(1)
    .max(linkLimits.namedLinksAtOnce)
    .refine((names) => new Set(names).size === names.length, 'Each name may stand only once.'),
});

export const linkEditSchema = z
  .strictObject({
    ...settings,
    ...seenField,
    /** Leaves the other rules as they are, whereas `inputs` replaces them all. */
    ruleChanges: ruleChangesSchema,
    addRuns: settings.runsLimit,
    /** Counted from the expiry, or from now if that has passed. */
    addSeconds: life,
  })
  .partial();

export const requestIdPattern = /^[A-Za-z0-9._~-]{16,80}$/;

export const requestIdSchema = z
  .string()
  .regex(requestIdPattern, 'A request id is 16 to 80 URL-safe characters, such as a UUID.');

export const runRequestSchema = z.object({
  input: z.unknown().refine((input) => input !== undefined, 'Give the input as an object; {} if the tool takes none.'),
  requestId: requestIdSchema,
  /** The guest was not told that the owner reads inputs, so a link that asks each run refuses this one. */
  unseenByOwner: z.boolean().optional(),
});
