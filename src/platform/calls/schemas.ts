import { z } from 'zod';
import { limits } from '../contract/limits.ts';

export const enrolmentSchema = z.strictObject({
  name: z
    .string()
    .trim()
    .min(1)
    .max(limits.titleLength)
    .regex(/^\P{C}+$/u, 'A name holds no invisible characters.')
    .refine(
      (name) => !/^(owner|service)$/i.test(name),
      'That name would pass for the owner or the service. Choose another with --agent.',
    ),
  localOnly: z.boolean().default(false),
  /** The process of the agent's program. */
  pid: z.int().min(0).optional(),
});

/** `only` names one group of tools. The request is held while the list's version is `unless`. */
export const listingSchema = z.object({ only: z.string().optional(), unless: z.string().optional() });

export const callSchema = z.object({
  name: z.string(),
  only: z.string().optional(),
  arguments: z.record(z.string(), z.unknown()).default({}),
});
