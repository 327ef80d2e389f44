import { canonicalJson } from '../../../platform/system/keys.ts';
import type { InputRules } from '../contract/inputs.ts';
import type { LinkEdit } from '../contract/requests.ts';
import { rulesAfter } from '../contract/requests.ts';
import type { LinkRow } from './link-table.ts';

/** Whether an edit could let guests do more. Any change to what they may enter counts. */
export function editLoosens(edit: LinkEdit, link: LinkRow, rules: InputRules): boolean {
  const perMinute = (rate: number): number => rate || Number.POSITIVE_INFINITY;
  return (
    Boolean(edit.addRuns || edit.addSeconds || edit.confirm || edit.ceiling === 'raise') ||
    (edit.runsLimit ?? 0) > link.runsLimit ||
    (edit.parallel ?? 0) > link.parallel ||
    perMinute(edit.ratePerMinute ?? link.ratePerMinute) > perMinute(link.ratePerMinute) ||
    (edit.askEachRun === false && link.askEachRun === 1) ||
    accessIn(rulesAfter(edit, rules)) !== accessIn(rules)
  );
}

function accessIn(rules: InputRules): string {
  return canonicalJson(Object.fromEntries(Object.entries(rules).map(([pointer, { access }]) => [pointer, access])));
}
