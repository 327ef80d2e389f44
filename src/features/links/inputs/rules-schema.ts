import { z } from 'zod';
import type { InputRules } from '../contract/inputs.ts';
import { inputLimits } from '../contract/limits.ts';

const access = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('fixed'), value: z.json() }),
  z.strictObject({ kind: z.literal('omitted') }),
  z.strictObject({ kind: z.literal('open') }),
  z.strictObject({ kind: z.literal('choices'), values: z.array(z.json()).min(1) }),
  z.strictObject({ kind: z.literal('range'), min: z.number().optional(), max: z.number().optional() }),
  z.strictObject({ kind: z.literal('folder'), path: z.string().min(1) }),
  z.strictObject({ kind: z.literal('hosts'), hosts: z.array(z.string().min(1)).min(1) }),
  z.strictObject({
    kind: z.literal('upload'),
    accept: z
      .array(
        z
          .string()
          .regex(
            /^(\.[^\s/]+|[\w.+-]+\/([\w.+-]+|\*))$/,
            'Give an extension such as .csv, or a media type such as image/*.',
          ),
      )
      .optional(),
    maxBytes: z.int().min(1).max(inputLimits.largestFileBytes).optional(),
  }),
  z.strictObject({ kind: z.literal('download'), fileName: z.string().min(1) }),
]);

const [label, help] = [z.string().max(200), z.string().max(2000)];

export const inputRulesSchema = z.record(
  z.string(),
  z.strictObject({ label, help, access }).partial(),
) satisfies z.ZodType<InputRules>;

/** By input, the fields of its rule to set, or with `null` to remove. */
export const ruleChangesSchema = z.record(
  z.string(),
  z.strictObject({ label: label.nullish(), help: help.nullish(), access: access.nullish() }),
);
