import type { JSX } from 'preact';
import { api, useLive } from '../../../ui/console/live.ts';
import { ActionButton } from '../../../ui/console/parts/action.tsx';
import type { ModelNotes } from '../contract/dry-runs.ts';
import { dryRunRoutes } from '../contract/routes.ts';
import { t } from './text.ts';

/** Nothing unless the owner has opted in. */
export function useNotes(dryRunId: string): ModelNotes['notes'] | undefined {
  const { data } = useLive(dryRunRoutes.notes, { params: { id: dryRunId } });
  return data?.enabled ? data.notes : undefined;
}

export function AskForNotes({ dryRunId }: { dryRunId: string }): JSX.Element {
  return (
    <div class="row">
      <ActionButton class="small" action={() => api(dryRunRoutes.writeNotes, { params: { id: dryRunId } })}>
        {t('notes.ask')}
      </ActionButton>
      <span class="muted">{t('notes.about')}</span>
    </div>
  );
}
