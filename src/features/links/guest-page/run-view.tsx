import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { language } from '../../../ui/i18n.ts';
import { guestRoutes } from '../contract/guest-routes.ts';
import { hasEnded, type Run } from '../contract/runs.ts';
import { Lazy } from './lazy.tsx';
import { Question } from './question.tsx';
import { startOver, type Visit } from './visit.ts';
import { t, wordFor } from './words.ts';

export const loadResultView = (): Promise<typeof import('../../../ui/result/index.ts')> =>
  import('../../../ui/result/index.ts');

export function RunView({ visit }: { visit: Visit }): JSX.Element {
  const { runner } = visit;
  const run = runner.run.value;
  const busy = runner.busy.value;
  const status = statusOf(visit);
  const section = useRef<HTMLElement>(null);

  // On a phone the run is below the fold. The page follows it, unless the guest has gone back to typing.
  useEffect(() => {
    const editing = busy === false && document.activeElement?.matches('textarea');
    if (!editing) section.current?.scrollIntoView({ block: 'nearest' });
  }, [busy, run?.question?.id]);

  return (
    <>
      <p class="visually-hidden" role="status">
        {status}
      </p>
      {status && (
        <section class="card stack guest-run" ref={section} aria-labelledby="run-status">
          <div class="guest-spread">
            <h2 id="run-status">{status}</h2>
            {busy && !runner.cancelling.value && runner.step.value !== 'finding' && (
              <button type="button" class="small" onClick={() => runner.cancel()}>
                {t('cancel')}
              </button>
            )}
            {!busy && (
              <button type="button" class="small" onClick={() => startOver(visit)}>
                {t('startOver')}
              </button>
            )}
          </div>
          {busy ? <Working visit={visit} /> : run && <Outcome key={run.id} visit={visit} run={run} />}
        </section>
      )}
    </>
  );
}

function statusOf({ runner, connection }: Visit): string | undefined {
  const step = runner.step.value;
  const run = runner.run.value;
  if (runner.cancelling.value) return t('cancelling');
  if (runner.busy.value && connection.offline.value) return t('reconnecting');
  if (step) return t(`step.${step}`);
  if (run?.question && !hasEnded(run.state)) return t('question');
  if (run?.awaitsApproval && !hasEnded(run.state)) return t('awaitsApproval');
  return run && t(`run.${run.state}`);
}

function Working({ visit }: { visit: Visit }): JSX.Element {
  const step = visit.runner.step.value;
  const run = step ? undefined : visit.runner.run.value;
  if (run?.question) return <Question key={run.question.id} visit={visit} runId={run.id} question={run.question} />;
  if (visit.connection.offline.value) {
    return <p class="muted">{t(step === 'finding' || run ? 'reconnecting.run' : 'reconnecting.request')}</p>;
  }
  if (step === 'waiting') return <p class="muted">{t('step.retrying')}</p>;
  if (run?.awaitsApproval) return <p class="muted">{t('awaitsApproval.help')}</p>;

  const { progress = 0, total, message } = run?.progress ?? {};
  const fraction = total && total > 0 ? Math.max(0, Math.min(progress / total, 1)) : undefined;
  return (
    <>
      {/* Keyed, because a bar that has had a value cannot be told to have none. */}
      <progress key={fraction === undefined} aria-labelledby="run-status" value={fraction} />
      {run?.state === 'queued' && run.queuePosition && (
        <p class="muted">{t('queuePosition', { position: run.queuePosition })}</p>
      )}
      {(message || fraction !== undefined) && (
        <p class="muted guest-spread">
          <bdi>{message}</bdi>
          <span>{fraction?.toLocaleString(language.value, { style: 'percent' })}</span>
        </p>
      )}
    </>
  );
}

function Outcome({ visit, run }: { visit: Visit; run: Run }): JSX.Element {
  const { id, result, error, state } = run;
  if (result) {
    const fetchFile = (file: string): Promise<Blob> =>
      visit.connection.download(guestRoutes.download, { params: { run: id, id: file } });
    return (
      <Lazy load={loadResultView}>{({ ResultView }) => <ResultView result={result} fetchFile={fetchFile} />}</Lazy>
    );
  }
  // A tool's own English is more exact than our wording of its reason, and may name the page or the file.
  const reason = error?.code === 'tool_refused' && language.value !== 'en' && wordFor('reason', error.reason);
  return (
    <>
      {error && state !== 'cancelled' && <p dir="auto">{reason || (wordFor('error', error.code) ?? error.message)}</p>}
      <p class="muted">{t(run.refunded ? 'notCounted' : 'counted')}</p>
    </>
  );
}
