import { existsSync, realpathSync } from 'node:fs';
import type { HermesPlace } from '../../../platform/hermes/schemas.ts';
import type { Platform } from '../../../platform/platform.ts';
import { isInside } from '../../../platform/system/is-inside.ts';
import type { DryRunRecord, Records } from '../records.ts';

/** What in Hermes a dry run covers. */
export type Holder = 'profile' | `${'chat' | 'conversation' | 'process'} ${string}`;

export interface Holding {
  record: DryRunRecord;
  /** `folder`: the conversation works in the dry run's folder. */
  by: Holder | 'folder';
}

export interface Holders {
  /** Whether any call of Hermes's can be in a dry run. */
  exist(): boolean;
  /** The dry run that is on for this place, or else one that is off and kept. */
  find(place: HermesPlace): Holding | undefined;
  add(record: DryRunRecord, holders: Holder[]): Promise<void>;
}

export function openHolders({ setting, changes }: Platform, records: Records): Holders {
  const saved = setting<Record<string, string>>('dry-run-holders', {});
  let ids = saved.get();
  // One that has ended stays only for its undo.
  const kept = (): DryRunRecord[] => records.all.filter(({ ended }) => !ended);
  const recordOf = (holder: string): DryRunRecord | undefined => kept().find(({ id }) => id === ids[holder]);

  return {
    exist: () =>
      records.all.some(({ id, state, scope }) => state === 'on' && (!scope || Object.values(ids).includes(id))),

    find(place) {
      const holders: Holder[] = [
        `chat ${place.typedIn || place.chat}`,
        // A gateway's slash command sees whichever conversation ran last.
        ...(place.typedIn ? [] : [place.conversation, ...place.ancestors]).map((id) => `conversation ${id}` as const),
        `process ${place.process}`,
        `process ${place.parentProcess}`,
      ];
      const directory = existsSync(place.directory) ? realpathSync.native(place.directory) : place.directory;
      const around = kept()
        .filter(({ root, scope }) => !scope && isInside(root, directory))
        .sort((one, other) => other.root.length - one.root.length);
      const holdings = [
        ...holders.map((by) => ({ by, record: recordOf(by) })),
        ...around.map((record) => ({ by: 'folder', record })),
        { by: 'profile', record: recordOf('profile') },
      ].filter((holding): holding is Holding => holding.record !== undefined);
      return holdings.find(({ record }) => record.state === 'on') ?? holdings[0];
    },

    async add({ id }, holders) {
      if (holders.every((holder) => ids[holder] === id)) return;
      const lasting = Object.entries(ids).filter(([holder]) => recordOf(holder) && !hasEnded(holder));
      ids = Object.fromEntries([...lasting, ...holders.map((holder) => [holder, id])]);
      await saved.set(ids);
      changes.emit('dry-runs');
    },
  };
}

/** A process's id is given out again. */
function hasEnded(holder: string): boolean {
  if (!holder.startsWith('process ')) return false;
  try {
    return !process.kill(Number(holder.split(' ')[1]), 0);
  } catch {
    return true;
  }
}
