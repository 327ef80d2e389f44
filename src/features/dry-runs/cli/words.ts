import { table } from '../../../platform/cli/context.ts';
import { hashOf } from '../../../platform/system/keys.ts';
import type { ApplyOutcome, Change, ChangeDetail, ConflictReason, Hunk, Look, Side } from '../contract/changes.ts';
import { looksAmong } from '../contract/changes.ts';
import type { Confinement, DryRun } from '../contract/dry-runs.ts';

const confinements: Record<Confinement, string> = {
  overlay: 'an overlay, confined by bubblewrap',
  copy: 'a copy, confined by bubblewrap',
  clone: 'a clone, confined by sandbox-exec',
  unconfined: 'a copy, NOT CONFINED: commands can reach your files and the network',
};

const conflicts: Record<ConflictReason, string> = {
  both_changed: 'you changed it too',
  base_unknown: 'you changed it while a command ran',
  edited_first: 'you changed it after the dry run began, and this may take that back',
  database_in_use: 'a program has this database open',
  folder_replaced: 'a file and a folder need the same place',
  refs_moved: 'your branches have moved',
  special_file: 'it is a socket, pipe or device',
  unreadable: 'it cannot be read',
};

export function describeRun(run: DryRun, changes?: number): string {
  const { verdict, allowed } = run;
  const rows = [
    ['Dry run of', run.root],
    [
      'State',
      run.ended
        ? 'ended, with its undo kept'
        : run.state === 'off'
          ? 'off, with its changes kept'
          : run.busy
            ? 'on, and running commands'
            : 'on',
    ],
    ['In force', confinements[run.confinement]],
    ['Because', run.fallback?.detail],
    ['Changes', changes?.toString()],
    ['Kept in', run.keptAt],
    ['Network', run.confinement === 'unconfined' ? undefined : allowed.hosts.join(', ') || 'none'],
    ['Keys', allowed.keys.join(', ')],
    ...(allowed.paths ?? []).map((path) => ['Shown', path]),
    ...(run.running ?? []).map((line) => ['Running', line]),
    ['Tests', verdict && `${verdict.outcome.replace('_', ' ')}: ${verdict.command}`],
    ['Can undo', run.undoable && `the apply of ${counted(run.undoable.changes)}`],
    ['Half done', run.undoable?.partial && 'that apply or its undo was cut short: apply the rest, or undo'],
    ['Failed', run.failure],
    ...run.blocked.map(({ kind, target, count }) => [
      'Blocked',
      `${kind}: ${target}${count > 1 ? ` (${count} times)` : ''}`,
    ]),
  ];
  return table(rows.filter((row): row is string[] => Boolean(row[1])));
}

export function counted(changes: number): string {
  return `${changes} ${changes === 1 ? 'change' : 'changes'}`;
}

export function describeChanges(changes: Change[]): string {
  const folds = new Map<string, number>();
  const rows: string[][] = [];
  const looks = looksAmong(changes).filter((look) => look.changes.length > 1);
  const inLooks = new Set(looks.flatMap((look) => look.changes));
  for (const change of changes.filter((each) => !inLooks.has(each))) {
    if (change.folded && !change.conflict) folds.set(change.folded, (folds.get(change.folded) ?? 0) + 1);
    else
      rows.push([
        change.risk,
        change.change,
        change.from ? `${change.from} -> ${change.path}` : change.path,
        notesOn(change),
      ]);
  }
  for (const look of looks)
    rows.push(['', 'folded', look.path, `${counted(look.changes.length)}, CONFLICT: ${conflicts.edited_first}`]);
  return table([...rows, ...[...folds].map(([path, count]) => ['', 'folded', path, counted(count)])]);
}

function notesOn({ reason, lines, merges, conflict, before, after }: Change): string {
  const modeOf = (side?: Side): string | undefined => side?.mode?.toString(8);
  const notes = [
    lines && `+${lines.added} -${lines.removed}`,
    modeOf(before) && modeOf(after) && modeOf(before) !== modeOf(after) && `${modeOf(before)} to ${modeOf(after)}`,
    after?.target && `link to ${after.target}`,
    !['ordinary', 'deleted', 'mode'].includes(reason) && reason.replaceAll('_', ' '),
    merges && 'merges with your edits',
    conflict && `CONFLICT: ${conflicts[conflict]}`,
  ];
  return notes.filter(Boolean).join(', ');
}

export function describePatch({ path, hunks, members }: ChangeDetail): string {
  const lines = ({ oldStart, oldLines, newStart, newLines, lines }: Hunk): string[] => [
    `@@ -${oldLines ? oldStart : oldStart - 1},${oldLines} +${newLines ? newStart : newStart - 1},${newLines} @@`,
    ...lines.map((line) => line.replace(/\r$/, '')),
  ];
  const files = (members ?? [{ path, hunks }]).filter((file) => file.hunks.length > 0);
  const named = (side: string, name: string): string =>
    /["\p{Cc}]/u.test(name) ? JSON.stringify(side + name) : side + name;
  return files
    .flatMap((file) => [`--- ${named('a/', file.path)}`, `+++ ${named('b/', file.path)}`, ...file.hunks.flatMap(lines)])
    .join('\n');
}

/** Enough of an id to type. It names the very bytes that were shown. */
export function shortId(changes: Look['changes']): string {
  const id = changes.length > 1 ? hashOf(changes.map((change) => change.id)) : changes[0].id;
  return id.replace(/^-+/, '').slice(0, 10);
}

export function describeReview({ path, changes }: Look): string {
  return `You changed ${path} after the dry run began. If this loses nothing of yours, apply it with --reviewed ${shortId(changes)}`;
}

export function describeOutcome({ applied, merged, conflicts: left }: ApplyOutcome): string {
  return [
    applied.length > 0
      ? `Applied ${counted(applied.length)}. "sharelet ghost undo" takes that back.`
      : 'Nothing was applied.',
    ...merged.map((path) => `Merged with your edits: ${path}`),
    ...left.map(({ path, conflict }) => `Left alone: ${path} (${conflicts[conflict]})`),
    ...(left.some(({ conflict }) => conflict === 'edited_first')
      ? ['"sharelet ghost diff" shows how to apply such a change after a look.']
      : []),
  ].join('\n');
}
