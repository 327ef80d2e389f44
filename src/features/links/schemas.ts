import { z } from 'zod';
import { limits } from '../../platform/contract/limits.ts';
import { seenField } from '../../platform/doors/seen.ts';
import { linkLimits } from './contract/limits.ts';
import type { LinkEdit, LinkRequest } from './contract/links.ts';
import { inputRulesSchema, ruleChangesSchema } from './inputs/rules-schema.ts';

const name = z.string().trim().min(1).max(limits.titleLength);

const settings = {
  title: name,
  description: z.string().trim().max(linkLimits.descriptionLength),
  runsLimit: z.int().min(1).max(linkLimits.runs),
  ratePerMinute: z.int().min(0).max(linkLimits.ratePerMinute),
  parallel: z.int().min(1).max(linkLimits.parallel),
  askEachRun: z.boolean(),
  inputs: inputRulesSchema,
  confirm: z.string(),
  ceiling: z.enum(['raise', 'keep']),
};

const life = z
  .int()
  .min(linkLimits.minLifeSeconds, 'A link lasts at least a second.')
  .max(limits.maxLifeSeconds, 'A link lasts at most 366 days.');

export const linkRequestSchema = z
  .strictObject({ ...settings, lifeSeconds: life, localOnly: z.boolean() })
  .partial()
  .extend({ toolId: z.string() }) satisfies z.ZodType<LinkRequest>;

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
    ruleChanges: ruleChangesSchema,
    addRuns: settings.runsLimit,
    addSeconds: life,
  })
  .partial() satisfies z.ZodType<LinkEdit>;
