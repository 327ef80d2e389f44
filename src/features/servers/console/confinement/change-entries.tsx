import type { JSX } from 'preact';
import { Entries } from '../../../../platform/approvals/console/entries.tsx';
import { isJsonObject, type JsonObject } from '../../../../platform/contract/json.ts';
import { type AllowanceChange, allowanceLists } from '../../contract/confinement.ts';
import { t } from './text.ts';

interface Props {
  entries: JsonObject;
}

/** A change to a server's allowances, whole and in the reader's words. */
export function AllowanceEntries({ entries: change }: Props): JSX.Element | null {
  const { add, remove, network, unconfined } = change as AllowanceChange;
  const entries: JsonObject = {};
  if (unconfined !== undefined) entries[t('runs')] = t(unconfined ? 'change.unconfined' : 'mode.confined');
  for (const list of allowanceLists) {
    if (add?.[list]?.length) entries[t(`list.${list}`)] = add[list];
    if (remove?.[list]?.length) entries[t(`removed.${list}`)] = remove[list];
  }
  if (network) entries[t('network')] = t(`network.${network}`);
  return Object.keys(entries).length > 0 ? <Entries kind="allowances" action={entries} /> : null;
}

/** Those that a server is connected with. */
export function FirstAllowances({ entries }: Props): JSX.Element {
  return <AllowanceEntries entries={entries.allow as JsonObject} />;
}

/** The ledger holds the change as JSON. An entry that was tampered with must still show, as it is. */
export function RecordedAllowances({ entries }: Props): JSX.Element {
  try {
    const change = JSON.parse(String(entries.change));
    if (isJsonObject(change)) return <AllowanceEntries entries={change} />;
  } catch {}
  return <Entries kind="ledger" action={entries} />;
}
