import type { Store } from '../../../platform/store/store.ts';
import type { UsageByHour } from '../contract/links.ts';
import type { RunRecord } from '../contract/runs.ts';
import type { LinkRow } from '../links/link-table.ts';

const CHART_MILLISECONDS = 30 * 24 * 3_600_000;

/** The owner's view of past and present runs. */
export interface Activity {
  runs(page: { link?: LinkRow; before?: number; limit: number }): RunRecord[];
  usage(link: LinkRow): UsageByHour;
}

const SELECT = `
  SELECT runs.seq AS sequence, links.id AS linkId, links.title AS linkTitle, runs.state, refunded,
    input_fingerprint AS inputFingerprint, runs.created_at AS createdAt, started_at AS startedAt,
    ended_at AS endedAt, error_code AS errorCode, owner_detail AS errorDetail
  FROM runs JOIN links ON links.seq = runs.link LEFT JOIN results ON results.run = runs.seq`;

export function openActivity({ db }: Store): Activity {
  const ofAll = db.prepare(`${SELECT} WHERE runs.seq < :before ORDER BY runs.seq DESC LIMIT :limit`);
  const ofLink = db.prepare(`${SELECT}
    WHERE runs.link = :link AND number < coalesce((SELECT number FROM runs WHERE seq = :before), :before)
    ORDER BY number DESC LIMIT :limit`);
  const usage = db.prepare('SELECT hour, succeeded, other FROM usage WHERE link = ? AND hour > ? ORDER BY hour');

  return {
    runs({ link, before = Number.MAX_SAFE_INTEGER, limit }) {
      const rows = link ? ofLink.all({ link: link.seq, before, limit }) : ofAll.all({ before, limit });
      return (rows as Record<string, unknown>[]).map(({ refunded, ...columns }) => {
        const present = Object.entries(columns).filter(([, value]) => value !== null);
        return { ...Object.fromEntries(present), refunded: refunded === 1 } as RunRecord;
      });
    },
    usage: (link) => usage.all(link.seq, Date.now() - CHART_MILLISECONDS) as UsageByHour,
  };
}
