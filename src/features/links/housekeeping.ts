import type { PublicAddress } from '../../platform/address/public-address.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { asRefusal } from '../../platform/doors/http.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Files } from './files/index.ts';
import type { LinkRow, LinkTable } from './links/link-table.ts';
import { endOf } from './links/status.ts';
import type { ResultTable } from './runs/result-table.ts';
import type { RunTable } from './runs/run-table.ts';
import type { Runner } from './runs/runner.ts';

/** After a link's last run, its guest may still reload the page or download a file. */
const LINGER_MILLISECONDS = 10 * 60_000;

export interface HousekeepingOptions {
  platform: Platform;
  table: LinkTable;
  runs: RunTable;
  results: ResultTable;
  files: Files;
  runner: Runner;
  address: PublicAddress;
}

export interface Housekeeping {
  afterChange(link: LinkRow): Promise<void>;
  start(): void;
  stop(): Promise<void>;
}

/** Purges links that have ended, and keeps the public address open only while it is needed. */
export function createHousekeeping({
  platform,
  table,
  runs,
  results,
  files,
  runner,
  address,
}: HousekeepingOptions): Housekeeping {
  let timer: NodeJS.Timeout | undefined;
  let round: Promise<void> | undefined;
  const updateAddress = (): void => address.setNeeded(table.anyNeedsAddress(LINGER_MILLISECONDS));

  async function purge(link: LinkRow): Promise<void> {
    // The owner may have given it more time while other links were purged.
    if (!endOf(table.find(link.id) as LinkRow)) return;
    runs.unload(link);
    await results.purge(link);
    await files.purge(link.id);
    await platform.store.write(() => table.markPurged(link));
  }

  async function sweep(): Promise<void> {
    updateAddress();
    const due = table.dueForPurge();
    if (due.length === 0) return;
    for (const link of due) runner.reconsider(link);
    // One at a time, or their steps would share a commit and add up.
    for (const link of due) await purge(link);
    await platform.store.scrub();
    platform.changes.emit('links');
  }

  function startRound(): void {
    round ??= sweep()
      .catch((err) => platform.log.error({ err }, 'housekeeping failed'))
      .finally(() => {
        round = undefined;
      });
  }

  return {
    async afterChange(link) {
      runner.reconsider(link);
      if (!endOf(link)) return;
      try {
        await purge(link);
        await platform.store.scrub();
      } catch (error) {
        platform.changes.emit('links');
        const outcome = 'The link has ended, but its results are not deleted yet. That is tried again.';
        throw new Refusal('service_unavailable', `${outcome} ${asRefusal(error as Error).message}`);
      }
    },
    start() {
      platform.changes.on('links', updateAddress);
      platform.changes.on('pause', () => {
        runner.reconsider();
        platform.changes.emit('links');
      });
      timer = setInterval(startRound, 1000);
      startRound();
    },
    async stop() {
      clearInterval(timer);
      await round;
    },
  };
}
