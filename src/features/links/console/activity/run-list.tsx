import type { JSX } from 'preact';
import { Paged } from '../../../../ui/console/parts/paged.tsx';
import { EmptyState } from '../../../../ui/console/parts/states.tsx';
import { RelativeTime } from '../../../../ui/console/parts/time.tsx';
import { hrefOf } from '../../../../ui/console/route.ts';
import { language } from '../../../../ui/i18n.ts';
import { linkRoutes } from '../../contract/routes.ts';
import type { RunRecord, RunState } from '../../contract/runs.ts';
import { t } from '../text.ts';
import './activity.css';

const tones: Record<RunState, string> = {
  queued: '',
  running: 'live',
  succeeded: 'good',
  failed: 'bad',
  interrupted: 'warn',
  cancelled: '',
};

/** A wait in the queue that is shorter than this is not worth the owner's attention. */
const NOTABLE_WAIT_MILLISECONDS = 250;

/** The runs of one link, or of all, as they happen. */
export function RunList({ linkId }: { linkId?: string }): JSX.Element {
  return (
    <Paged
      route={linkRoutes.runs}
      query={{ link: linkId }}
      cursorOf={({ sequence }) => sequence}
      empty={<EmptyState title={t('activity.none')} />}
    >
      {(runs) => (
        <ol class="rows runs" aria-label={t('terms.runs')}>
          {runs.map((run) => (
            <RunRow key={run.sequence} run={run} namesLink={!linkId} />
          ))}
        </ol>
      )}
    </Paged>
  );
}

function RunRow({ run, namesLink }: { run: RunRecord; namesLink: boolean }): JSX.Element {
  const { createdAt, startedAt, endedAt } = run;
  const waited = (startedAt ?? createdAt) - createdAt;
  return (
    <li class="run">
      <span class="run-state">
        <span class={`badge ${tones[run.state]}`}>{t(`run.${run.state}`)}</span>
      </span>
      <span class="run-facts">
        {namesLink && (
          <a href={hrefOf('links', run.linkId)}>
            <bdi>{run.linkTitle}</bdi>
          </a>
        )}
        {startedAt && endedAt && <span>{t('run.took', { time: formatDuration(endedAt - startedAt) })}</span>}
        {waited >= NOTABLE_WAIT_MILLISECONDS && <span>{t('run.waited', { time: formatDuration(waited) })}</span>}
        {run.refunded && <span class="badge">{t('run.refunded')}</span>}
        <code title={t('run.fingerprint')}>{run.inputFingerprint.slice(0, 6)}</code>
      </span>
      <RelativeTime time={createdAt} />
      {run.errorCode && (
        <div class="run-error">
          <p>{t(`run_error.${run.errorCode}`)}</p>
          {run.errorDetail && <pre dir="auto">{run.errorDetail}</pre>}
        </div>
      )}
    </li>
  );
}

function formatDuration(milliseconds: number): string {
  const [unit, size] =
    milliseconds < 1000 ? ['millisecond', 1] : milliseconds < 120_000 ? ['second', 1000] : ['minute', 60_000];
  return (milliseconds / size).toLocaleString(language.value, { style: 'unit', unit, maximumFractionDigits: 1 });
}
