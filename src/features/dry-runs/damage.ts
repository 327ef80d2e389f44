import { realpathSync } from 'node:fs';
import type { Finding } from '../../platform/overview/contract/overview.ts';
import { exists } from '../../platform/system/exists.ts';
import type { Places } from './places.ts';
import type { DryRunRecord } from './records.ts';

/** The remedy for a dry run whose own files are damaged. */
export const startAfresh = ({ id }: DryRunRecord): string =>
  `Start it afresh with "sharelet ghost discard --id ${id}", or end it with "sharelet ghost off --discard --id ${id}".`;

/** A root that has become a symlink counts as gone. */
export function missingRoot({ id, root }: DryRunRecord): Finding | undefined {
  if (exists(root) && realpathSync.native(root) === root) return undefined;
  return {
    problem: `${root} is no longer there.`,
    remedy: `Put it back, or use "sharelet ghost off --discard --id ${id}".`,
  };
}

/** Bases without their files would read as deletions, and a copy without its stamps would be made again. */
export function missingFiles(record: DryRunRecord, places: Places): Finding | undefined {
  const { folder, bases, upper, copy, original, stamps, discarded } = places;
  if (exists(discarded)) return undefined;
  const [begun, needed] =
    record.confinement === 'overlay'
      ? [[bases], [upper]]
      : [
          [bases, stamps],
          [copy, original, stamps],
        ];
  const missing = [folder, ...(begun.some(exists) ? needed : [])].find((path) => !exists(path));
  if (!missing) return undefined;
  return {
    problem: `The dry run of ${record.root} has lost its files: ${missing} is missing.`,
    remedy: startAfresh(record),
  };
}
