import { z } from 'zod';
import { limits } from '../../platform/contract/limits.ts';
import { seenField } from '../../platform/doors/seen.ts';
import { faultMessages, valueFault } from '../../platform/vault/contract/secret-values.ts';
import { nameFault, nameMessages } from './contract/names.ts';
import { secretLimits } from './contract/secrets.ts';
import { keptHost } from './hosts.ts';

function faultless<Fault extends string>(
  faultOf: (text: string) => Fault | undefined,
  messages: Record<Fault, string>,
): z.ZodString {
  return z.string().superRefine((text, context) => {
    const fault = faultOf(text);
    if (fault) context.addIssue(messages[fault]);
  });
}

export const nameSchema = faultless(nameFault, nameMessages);
export const valueSchema = faultless(valueFault, faultMessages);
export const hostsSchema = z
  .array(
    z.string().refine(keptHost, 'A host looks like api.example.com, *.example.com or localhost:3000, with no path.'),
  )
  .max(secretLimits.hosts)
  .transform((hosts) => [...new Set(hosts.map((host) => keptHost(host) as string))]);

export const rulesSchema = z
  .strictObject({
    username: z
      .string()
      .max(secretLimits.usernameLength)
      .regex(/^\P{C}+$/u)
      .nullable(),
    hosts: hostsSchema,
    lifeSeconds: z.int().min(1).max(limits.maxLifeSeconds).nullable(),
    askEachUse: z.boolean(),
    listed: z.boolean(),
    maskOnly: z.boolean(),
  })
  .partial();

export const editSchema = rulesSchema.extend(seenField);
export const setSchema = editSchema.extend({ value: valueSchema });
export const namedSchema = z.object({ name: nameSchema });
export const phonesSchema = z.strictObject({ fromAnywhere: z.boolean() });
export const declineSchema = z.object({ agent: z.string().optional() });
export const sealedSchema = z.strictObject({ publicKey: z.base64(), iv: z.base64(), data: z.base64() });
export const ticketSchema = z.strictObject({ ticket: z.string() });
export const commandSchema = z.strictObject({
  names: z.array(nameSchema).min(1),
  command: z.string(),
  runner: z
    .strictObject({ pid: z.int().min(1), started: z.number(), agent: z.string() })
    .partial()
    .default({}),
});

/** What the owner has filled in inside Hermes, and whether Hermes takes the name for one of its own credentials. */
export const placementSchema = z.strictObject({
  isCredential: z.boolean(),
  inEnv: z.boolean().default(false),
  tell: z.boolean().default(false),
  username: z.string().default(''),
  hosts: z.string().default(''),
});
