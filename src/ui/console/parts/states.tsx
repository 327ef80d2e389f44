import type { ComponentChildren, JSX } from 'preact';
import type { Live } from '../live.ts';
import { t } from '../text.ts';
import { ActionError } from './action.tsx';

export function Loading(): JSX.Element {
  return (
    <p class="loading muted" role="status">
      {t('loading')}
    </p>
  );
}

export function EmptyState({ title, children }: { title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function ErrorState({ error, retry }: { error: unknown; retry(): void }): JSX.Element {
  return (
    <div class="row">
      <ActionError error={error} />
      <button type="button" onClick={retry}>
        {t('retry')}
      </button>
    </div>
  );
}

/** The loading and error states of `useLive`. A refetch that fails leaves the last answer in view. */
export function Loaded<T>({ live, children }: { live: Live<T>; children(data: T): ComponentChildren }): JSX.Element {
  if (live.data === undefined && live.error === undefined) return <Loading />;
  return (
    <>
      {live.error !== undefined && <ErrorState error={live.error} retry={live.reload} />}
      {live.data !== undefined && children(live.data)}
    </>
  );
}
