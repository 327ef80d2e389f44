import type { JsonObject } from '../../platform/contract/json.ts';
import type { Platform } from '../../platform/platform.ts';
import type { DryRun } from './contract/dry-runs.ts';

/** What the store keeps of a dry run. Its files, bases and journal are in its folder. */
export interface DryRunRecord extends Omit<DryRun, 'keptAt' | 'busy' | 'running' | 'verify' | 'undoable'> {
  hasOverlays: boolean;
  testCommand?: string;
  ignore: string[];
  hide: string[];
}

export interface LedgerEvent {
  /** The verb of the ledger's event. */
  event: string;
  actor?: string;
  facts?: JsonObject;
}

export interface Records {
  /** Change one in place, then save. */
  all: DryRunRecord[];
  save(record: DryRunRecord, entry?: LedgerEvent): Promise<void>;
}

export const RECORDS_SETTING = 'dry-runs';

export function openRecords({ setting, store, ledger, changes }: Platform): Records {
  const saved = setting<DryRunRecord[]>(RECORDS_SETTING, []);
  const all = saved.get();
  return {
    all,
    async save({ root }, entry) {
      await store.write(() => {
        saved.setInWrite(all);
        if (!entry) return;
        const { event, actor = 'owner', facts } = entry;
        ledger.record({ event: `dry_run.${event}`, actor, subject: root, facts });
      });
      changes.emit('dry-runs');
    },
  };
}
