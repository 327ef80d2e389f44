// What the owner reads about a dry run, in an agent's request and on the signing page alike.

import type { Change } from './contract/changes.ts';
import type { Allowed } from './contract/dry-runs.ts';
import type { DryRunRecord } from './records.ts';

export type Added = { hosts?: string[]; keys?: string[]; show?: string[] };

const FILES_NAMED = 200;

/** The first of many. Changes come by risk, so the riskiest are among them. */
export function filesIn(changes: Change[]): string[] {
  return changes.slice(0, FILES_NAMED).map(({ path }) => path);
}

/** Left out where there are none. */
export function deletionsIn(changes: Change[]): { deletes?: string[] } {
  const deletes = filesIn(changes.filter(({ change }) => change === 'deleted'));
  return deletes.length > 0 ? { deletes } : {};
}

export function highRiskIn(changes: Change[]): string[] {
  return changes.filter(({ risk }) => risk === 'high').map(({ path }) => path);
}

/** The lists that have grown, with only their new entries. */
export function addedTo(before: Partial<Allowed>, after: Allowed): Added {
  const added = (list: keyof Allowed): string[] => (after[list] ?? []).filter((each) => !before[list]?.includes(each));
  const lists = { hosts: added('hosts'), keys: added('keys'), show: added('paths') };
  return Object.fromEntries(Object.entries(lists).filter(([, entries]) => entries.length > 0));
}

/** Switching a kept dry run on brings back all that it was allowed. */
export function regainedBy(records: DryRunRecord[], root: string, scope?: string): Added & { unconfined?: true } {
  const kept = records.find((each) => each.root === root && each.scope === scope && !each.ended);
  return kept ? { ...addedTo({}, kept.allowed), ...(kept.confinement === 'unconfined' && { unconfined: true }) } : {};
}
