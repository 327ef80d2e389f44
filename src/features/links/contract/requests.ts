import type { Parts } from '../../../platform/contract/edits.ts';
import type { Json, Pointer } from '../../../platform/contract/json.ts';
import type { InputOf } from '../../../platform/contract/route.ts';
import type { InputRule, InputRules } from './inputs.ts';
import type { LinkTerms } from './links.ts';
import type { linkRoutes } from './routes.ts';

export type LinkRequest = InputOf<typeof linkRoutes.create>['body'];
export type LinkEdit = InputOf<typeof linkRoutes.edit>['body'];

const ruleFields = ['access', 'label', 'help'] as const;
export type RuleField = (typeof ruleFields)[number];

/** Each term is a part, and so is each field of an input's rule, under a name such as `access /path`. */
export function partsOfLink(terms: Partial<LinkTerms>, pointers = Object.keys(terms.inputs ?? {})): Parts {
  const { title, description, runsLimit, ratePerMinute, parallel, askEachRun, inputs } = terms;
  const ofRules = pointers.flatMap((pointer) =>
    ruleFields.map((field) => [`${field} ${pointer}`, (inputs?.[pointer]?.[field] ?? null) as Json]),
  );
  return { title, description, runsLimit, ratePerMinute, parallel, askEachRun, ...Object.fromEntries(ofRules) };
}

/** Nothing for a part that is a plain term. */
export function rulePartOf(name: string): { field: RuleField; pointer: Pointer } | undefined {
  const field = ruleFields.find((each) => name.startsWith(`${each} `));
  return field && { field, pointer: name.slice(field.length + 1) };
}

/** The edit that sets these parts and no others. */
export function editOfParts(parts: Parts): LinkEdit {
  const terms: Parts = {};
  const ruleChanges: LinkEdit['ruleChanges'] = {};
  for (const [name, value] of Object.entries(parts)) {
    const part = rulePartOf(name);
    if (part) ruleChanges[part.pointer] = { ...ruleChanges[part.pointer], [part.field]: value };
    else terms[name] = value;
  }
  return Object.keys(ruleChanges).length > 0 ? { ...terms, ruleChanges } : terms;
}

/** The rules that a link has after an edit. */
export function rulesAfter({ inputs, ruleChanges = {} }: LinkEdit, before: InputRules): InputRules {
  const rules = new Map(Object.entries(inputs ?? before));
  for (const [pointer, change] of Object.entries(ruleChanges)) {
    const fields = Object.entries({ ...rules.get(pointer), ...change }).filter(([, value]) => value != null);
    if (fields.length > 0) rules.set(pointer, Object.fromEntries(fields) as InputRule);
    else rules.delete(pointer);
  }
  return Object.fromEntries(rules);
}
