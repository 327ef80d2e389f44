import type { RequestOf } from '../../../platform/contract/route.ts';
import type { Change, Look } from '../contract/changes.ts';
import type { dryRunRoutes } from '../contract/routes.ts';

/** By change id: all of it, or some of its hunks. A change that moves on gets a new id, and so loses its tick. */
export type Selection = ReadonlyMap<string, 'whole' | number[]>;

export type Tick = 'all' | 'some' | 'none';

/** A change that may take back an edit of the owner's is the one conflict that a look can settle. */
export function needsLook({ conflict }: Change): boolean {
  return conflict === 'edited_first';
}

export function canApply(change: Change): boolean {
  return !change.conflict || needsLook(change);
}

/** A high risk is only ever ticked by itself. */
function ticksInBulk({ risk, conflict }: Change): boolean {
  return risk !== 'high' && !conflict;
}

/** Commits can hold what no diff shows, such as a file that was left unticked, so `.git` is not among these. */
export function suggested(changes: Change[]): Selection {
  return new Map(
    changes
      .filter((change) => ticksInBulk(change) && !change.folded && change.change !== 'repository')
      .map(({ id }) => [id, 'whole']),
  );
}

export function tickOf(selection: Selection, changes: Change[]): Tick {
  if (!changes.some(({ id }) => selection.has(id))) return 'none';
  return changes.every(({ id, conflict }) => selection.get(id) === 'whole' || (conflict && !selection.has(id)))
    ? 'all'
    : 'some';
}

export function withChangeToggled(selection: Selection, { id }: Change): Selection {
  const next = new Map(selection);
  if (next.get(id) === 'whole') next.delete(id);
  else next.set(id, 'whole');
  return next;
}

export function withLookSet(selection: Selection, { changes }: Look, isTicked: boolean): Selection {
  const next = new Map(selection);
  for (const { id } of changes) {
    if (isTicked) next.set(id, 'whole');
    else next.delete(id);
  }
  return next;
}

/** Ticks what may be ticked in bulk or, if that is done, clears them all. */
export function withGroupToggled(selection: Selection, changes: Change[]): Selection {
  const next = new Map(selection);
  const missing = changes.filter((change) => ticksInBulk(change) && selection.get(change.id) !== 'whole');
  for (const { id } of missing) next.set(id, 'whole');
  if (missing.length === 0) for (const { id } of changes) next.delete(id);
  return next;
}

export function hasHunk(selection: Selection, id: string, hunk: number): boolean {
  const chosen = selection.get(id);
  return chosen === 'whole' || (chosen?.includes(hunk) ?? false);
}

export function withHunkToggled(selection: Selection, id: string, hunk: number, count: number): Selection {
  const all = Array.from({ length: count }, (_, index) => index);
  const hunks = all.filter((index) => hasHunk(selection, id, index) !== (index === hunk));
  const next = new Map(selection);
  if (hunks.length === 0) next.delete(id);
  else next.set(id, hunks.length === count ? 'whole' : hunks);
  return next;
}

export function requestFor(
  selection: Selection,
  chosen: Change[],
): RequestOf<typeof dryRunRoutes.apply>['body']['changes'] {
  return chosen.map((change) => {
    const hunks = selection.get(change.id);
    return { id: change.id, hunks: hunks === 'whole' ? undefined : hunks, reviewed: needsLook(change) || undefined };
  });
}
