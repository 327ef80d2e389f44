import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { Refusal } from '../../../platform/contract/errors.ts';
import { api } from '../../../ui/console/live.ts';
import { ConfirmDialog } from '../../../ui/console/parts/dialog.tsx';
import { OneLineForm } from '../../../ui/console/parts/one-line-form.tsx';
import { PageHeader, Section } from '../../../ui/console/parts/page-header.tsx';
import { usePrompt } from '../../../ui/console/parts/prompt.tsx';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
import { EmptyState } from '../../../ui/console/parts/states.tsx';
import { Switch } from '../../../ui/console/parts/switch.tsx';
import { RelativeTime } from '../../../ui/console/parts/time.tsx';
import { hrefOf } from '../../../ui/console/route.ts';
import type { DryRun } from '../contract/dry-runs.ts';
import { dryRunRoutes } from '../contract/routes.ts';
import { Path } from './path.tsx';
import { StateBadges } from './status.tsx';
import { shared, t } from './text.ts';

export function DryRunList({ dryRuns, reload }: { dryRuns: DryRun[]; reload(): void }): JSX.Element {
  return (
    <>
      <PageHeader title={shared('nav.dry-runs')} description={t('about')} />
      {dryRuns.length === 0 ? (
        <EmptyState title={t('none')}>
          {t('none.hint')}
          <code dir="ltr">sharelet ghost run -- npm test</code>
        </EmptyState>
      ) : (
        <ul class="rows">
          {dryRuns.map((dryRun) => (
            <li key={dryRun.id} class="row dry-run-row">
              <a href={hrefOf('dry-runs', dryRun.id)}>
                <Path path={dryRun.root} />
              </a>
              {dryRun.agent && <Revealed text={dryRun.agent.name} />}
              <span class="muted">
                <RelativeTime time={dryRun.createdAt} />
              </span>
              <StateBadges dryRun={dryRun} />
            </li>
          ))}
        </ul>
      )}
      <Start onStarted={reload} />
    </>
  );
}

function Start({ onStarted }: { onStarted(): void }): JSX.Element {
  const copy = useSignal(false);
  const { ask, prompt } = usePrompt();

  async function begin(root: string, unconfined?: true): Promise<void> {
    const { id } = await api(dryRunRoutes.start, { body: { root, copy: copy.value, unconfined } });
    onStarted();
    location.hash = hrefOf('dry-runs', id);
  }

  async function start(root: string): Promise<void> {
    try {
      await begin(root);
    } catch (error) {
      if (!(error instanceof Refusal && error.code === 'confirmation_required')) throw error;
      await ask((close) => (
        <ConfirmDialog
          title={t('unconfined.title')}
          confirmLabel={t('unconfined.accept')}
          danger
          action={() => begin(root, true)}
          onClose={close}
        >
          <p>{t('confinement.unconfined.about')}</p>
          <p class="notice" dir="ltr">
            {error.message}
          </p>
        </ConfirmDialog>
      ));
    }
  }

  return (
    <Section title={t('start.title')}>
      <OneLineForm label={t('folder')} hint={t('start.hint')} button={t('start')} save={start} />
      <Switch value={copy} hint={t('start.copy.hint')}>
        {t('start.copy')}
      </Switch>
      {prompt}
    </Section>
  );
}
