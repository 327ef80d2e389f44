import { z } from 'zod';
import { Refusal } from '../../../platform/contract/errors.ts';
import {
  allowAllSpans,
  levelNames,
  levels,
  type RulesChange,
  ruleLimits,
  type Step,
  siteGrants,
  switchNames,
} from './rules.ts';
import { typedHostRule, typedSite } from './sites.ts';

const address = z.string().max(ruleLimits.addressCharacters);
const addresses = z.array(address).max(ruleLimits.sites);

export const rulesChangeSchema: z.ZodType<RulesChange, RulesChange> = z
  .strictObject({
    enabled: z.boolean(),
    level: z.enum(levelNames),
    switches: z.partialRecord(z.enum(switchNames), z.boolean()),
    siteMode: z.enum(['ask', 'all']),
    allowAll: z.enum(allowAllSpans),
    sites: z
      .record(address, z.enum(siteGrants))
      .refine((sites) => Object.keys(sites).length <= ruleLimits.sites, `At most ${ruleLimits.sites} sites`),
    block: addresses,
    unblock: addresses,
    guardsWebTools: z.boolean(),
    withdraw: z.boolean(),
  })
  .partial();

function hostRuleOf(typed: string): string {
  return typedHostRule(typed) ?? refuse(typed);
}

function refuse(typed: string): never {
  throw new Refusal('invalid_request', `"${typed}" is not a site's name or address, such as example.com.`);
}

/** Splits a change into steps. It throws if any part is invalid, so that none of it is applied. */
export function stepsOf(change: RulesChange): Step[] {
  const { level, switches, allowAll, sites = {}, block = [], unblock = [], ...rest } = checked(change);
  const mode = rest.siteMode ?? (level === 'full' ? 'all' : undefined);
  const steps: Step[] = [];
  for (const kind of ['enabled', 'guardsWebTools'] as const) {
    if (rest[kind] !== undefined) steps.push({ kind, on: rest[kind] });
  }
  for (const name of switchNames) {
    const on = switches?.[name] ?? (level && levels[level].includes(name));
    if (on !== undefined) steps.push({ kind: 'switch', name, on });
  }
  if (mode) steps.push({ kind: 'siteMode', mode });
  if (allowAll) steps.push({ kind: 'allowAll', span: allowAll });

  // Maps, so that two spellings of one site make one step.
  const grants = new Map(Object.entries(sites).map(([typed, grant]) => [typedSite(typed) ?? refuse(typed), grant]));
  for (const [site, grant] of grants) steps.push({ kind: 'site', site, grant });
  const blocks = new Map<string, boolean>();
  for (const typed of unblock) blocks.set(hostRuleOf(typed), false);
  for (const typed of block) blocks.set(hostRuleOf(typed), true);
  for (const [host, on] of blocks) steps.push({ kind: 'block', host, on });
  return steps;
}

function checked(change: RulesChange): RulesChange {
  const { data, error } = rulesChangeSchema.safeParse(change);
  if (error) throw new Refusal('invalid_request', z.prettifyError(error));
  return data;
}
