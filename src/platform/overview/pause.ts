import type { Changes } from '../changes.ts';
import { messageOf, Refusal } from '../contract/errors.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { DefineSetting } from '../store/settings.ts';
import type { Store } from '../store/store.ts';

interface Parts {
  store: Store;
  setting: DefineSetting;
  ledger: Ledger;
  changes: Changes;
}

/** The one switch that suspends every loan. A change is announced as `pause`. */
export interface Pause {
  isOn(): boolean;
  refuseIfOn(): void;
  set(on: boolean, actor?: string): Promise<void>;
}

export function openPause({ store, setting, ledger, changes }: Parts): Pause {
  const saved = setting('paused', false);
  let isOn = saved.get();
  return {
    isOn: () => isOn,
    refuseIfOn() {
      if (isOn) throw new Refusal('paused', 'The owner has paused everything that Sharelet lends.');
    },
    async set(on, actor = 'owner') {
      // Pausing holds at once, even on a full disk. Resuming holds only once it is recorded.
      if (on) apply(true);
      try {
        await store.write(() => {
          saved.setInWrite(on);
          ledger.record({ event: on ? 'everything.paused' : 'everything.resumed', actor, subject: '' });
        });
      } catch (error) {
        if (!on || saved.get()) throw error;
        const outcome = 'Everything is paused, but only until the service stops.';
        throw new Refusal('service_unavailable', `${outcome} ${messageOf(error)}`);
      }
      apply(on);
    },
  };

  function apply(on: boolean): void {
    if (on === isOn) return;
    isOn = on;
    changes.emit('pause');
  }
}
