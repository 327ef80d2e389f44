import type { JSX } from 'preact';
import { Entries } from '../../../../platform/approvals/console/entries.tsx';
import type { JsonObject } from '../../../../platform/contract/json.ts';
import { type AllowanceChange, allowanceLists } from '../../contract/confinement.ts';
import { t } from './text.ts';

/** A change to a server's allowances, whole and in the reader's words. */
export function AllowanceEntries({ change }: { change: AllowanceChange }): JSX.Element | null {
  const { add, remove, network, unconfined } = change;
  const entries: JsonObject = {};
  if (unconfined !== undefined) entries[t('runs')] = t(unconfined ? 'change.unconfined' : 'mode.confined');
  for (const list of allowanceLists) {
    if (add?.[list]?.length) entries[t(`list.${list}`)] = add[list];
    if (remove?.[list]?.length) entries[t(`removed.${list}`)] = remove[list];
  }
  if (network) entries[t('network')] = t(`network.${network}`);
  return Object.keys(entries).length > 0 ? <Entries kind="allowances" action={entries} /> : null;
}
