import type { JSX } from 'preact';
import type { Allowed, AllowedChange, BlockedAttempt, DryRun } from '../../../protocol/ghost.ts';
import { formatNumber } from '../../ui/format.ts';
import { api } from '../live.ts';
import { ActionButton } from '../parts/action.tsx';
import { ConfirmDialog } from '../parts/dialog.tsx';
import { OneLineForm } from '../parts/one-line-form.tsx';
import { Section } from '../parts/page-header.tsx';
import { usePrompt } from '../parts/prompt.tsx';
import { Path } from './path.tsx';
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
    </Section>
  );
}

function changeAllowed({ id }: DryRun, change: AllowedChange): Promise<unknown> {
  return api('PATCH', `/ghost/${id}/allowed`, change);
}

function AllowedList({ dryRun, list }: { dryRun: DryRun; list: keyof Allowed }): JSX.Element {
  const entries = dryRun.allowed[list];
  return (
    <div class="stack tight">
      <OneLineForm
        label={t(list)}
        hint={t(`${list}.hint`)}
        button={t('allow')}
        save={(typed) => changeAllowed(dryRun, { add: { [list]: typed.split(/[\s,]+/).filter(Boolean) } })}
      />
      <div class="row">
        {entries.map((entry) => (
          <ActionButton
            key={entry}
            class="small"
            aria-label={`${t('remove')}: ${entry}`}
            action={() => changeAllowed(dryRun, { remove: { [list]: [entry] } })}
          >
            <Path path={entry} /> ×
          </ActionButton>
        ))}
      </div>
    </div>
  );
}

export function Blocked({ dryRun }: { dryRun: DryRun }): JSX.Element | null {
  const { ask, prompt } = usePrompt();
  const { blocked, allowed } = dryRun;
  if (blocked.length === 0) return null;

  const allow = ({ target }: BlockedAttempt) =>
    ask((close) => (
      <ConfirmDialog
        title={t('allow.title')}
        confirmLabel={t('allow')}
        action={() => changeAllowed(dryRun, { add: { hosts: [target] } })}
        onClose={close}
      >
        <Path path={target} />
        <p>{t('allow.about')}</p>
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
            {attempt.kind === 'network' && !allowed.hosts.includes(attempt.target) && (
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
