import type { JSX } from 'preact';
import type { RequestOf } from '../../../platform/contract/route.ts';
import { api } from '../../../ui/console/live.ts';
import { ActionButton } from '../../../ui/console/parts/action.tsx';
import { ConfirmDialog } from '../../../ui/console/parts/dialog.tsx';
import { OneLineForm } from '../../../ui/console/parts/one-line-form.tsx';
import { Section } from '../../../ui/console/parts/page-header.tsx';
import { usePrompt } from '../../../ui/console/parts/prompt.tsx';
import { formatNumber } from '../../../ui/format.ts';
import type { Allowed, BlockedAttempt, DryRun } from '../contract/dry-runs.ts';
import { dryRunRoutes } from '../contract/routes.ts';
import { Path } from './path.tsx';
import { EndsCommands } from './running.tsx';
import { t } from './text.ts';

export function StateBadges({ dryRun: { state, ended, confinement, busy } }: { dryRun: DryRun }): JSX.Element {
  return (
    <>
      <span class={state === 'on' ? 'badge good' : 'badge'}>{t(`state.${ended ? 'ended' : state}`)}</span>
      <span class={confinement === 'unconfined' ? 'badge bad' : 'badge'}>{t(`confinement.${confinement}`)}</span>
      {busy && <span class="badge warn">{t('busy')}</span>}
    </>
  );
}

export function Confinement({ dryRun }: { dryRun: DryRun }): JSX.Element {
  const { confinement, fallback, keptAt } = dryRun;
  return (
    <Section title={t('confinement')} description={t(`confinement.${confinement}.about`)}>
      {fallback && fallback.reason !== 'asked' && (
        <p class="notice">
          {t('fallback')} <bdi>{fallback.detail}</bdi>
        </p>
      )}
      <p class="muted">
        {t('kept_at')} <Path path={keptAt} />
      </p>
      <AllowedList dryRun={dryRun} list="hosts" />
      <AllowedList dryRun={dryRun} list="keys" />
      {confinement !== 'unconfined' && <AllowedList dryRun={dryRun} list="paths" />}
    </Section>
  );
}

function changeAllowed({ id }: DryRun, body: RequestOf<typeof dryRunRoutes.changeAllowed>['body']): Promise<unknown> {
  return api(dryRunRoutes.changeAllowed, { params: { id }, body });
}

function AllowedList({ dryRun, list }: { dryRun: DryRun; list: keyof Allowed }): JSX.Element {
  const { ask, prompt } = usePrompt();
  const { allowed, running } = dryRun;
  const entries = allowed[list] ?? [];
  // A path can have spaces and commas in it.
  const entriesIn = (typed: string): string[] =>
    (list === 'paths' ? [typed.trim()] : typed.split(/[\s,]+/)).filter(Boolean);

  function remove(entry: string): Promise<unknown> {
    const send = () => changeAllowed(dryRun, { remove: { [list]: [entry] }, ends: running });
    if (list !== 'paths' || !running) return send();
    return ask((close) => (
      <ConfirmDialog title={t('remove')} confirmLabel={t('remove')} action={send} onClose={close}>
        <Path path={entry} />
        <EndsCommands running={running} />
      </ConfirmDialog>
    ));
  }

  return (
    <div class="stack tight">
      <OneLineForm
        label={t(list)}
        hint={t(`${list}.hint`)}
        button={t('allow')}
        save={(typed) => changeAllowed(dryRun, { add: { [list]: entriesIn(typed) } })}
      />
      <div class="row">
        {entries.map((entry) => (
          <ActionButton key={entry} class="small" aria-label={`${t('remove')}: ${entry}`} action={() => remove(entry)}>
            <Path path={entry} /> ×
          </ActionButton>
        ))}
      </div>
      {prompt}
    </div>
  );
}

export function Blocked({ dryRun }: { dryRun: DryRun }): JSX.Element | null {
  const { ask, prompt } = usePrompt();
  const { blocked, allowed } = dryRun;
  if (blocked.length === 0) return null;

  const listFor = ({ kind }: BlockedAttempt) => (kind === 'private' ? 'paths' : 'hosts');
  const allow = (attempt: BlockedAttempt) =>
    ask((close) => (
      <ConfirmDialog
        title={t(attempt.kind === 'private' ? 'show.title' : 'allow.title')}
        confirmLabel={t('allow')}
        action={() => changeAllowed(dryRun, { add: { [listFor(attempt)]: [attempt.target] } })}
        onClose={close}
      >
        <Path path={attempt.target} />
        <p>{t(attempt.kind === 'private' ? 'paths.hint' : 'allow.about')}</p>
      </ConfirmDialog>
    ));

  return (
    <details class="notice warn blocked">
      <summary>{t('blocked', { count: blocked.reduce((sum, { count }) => sum + count, 0) })}</summary>
      <ul>
        {blocked.map((attempt) => (
          <li key={attempt.kind + attempt.target} class="row">
            <span>{t(`blocked.${attempt.kind}`)}</span>
            <Path path={attempt.target} />
            {attempt.count > 1 && <span>×{formatNumber(attempt.count)}</span>}
            {['network', 'private'].includes(attempt.kind) && !allowed[listFor(attempt)]?.includes(attempt.target) && (
              <button
                type="button"
                class="small"
                aria-label={`${t('allow')}: ${attempt.target}`}
                onClick={() => allow(attempt)}
              >
                {t('allow')}
              </button>
            )}
          </li>
        ))}
      </ul>
      {prompt}
    </details>
  );
}
