import type { JSX } from 'preact';
import { overviewRoutes } from '../../platform/overview/contract/routes.ts';
import { api, useLive } from '../../ui/console/live.ts';
import { ActionButton } from '../../ui/console/parts/action.tsx';
import { t } from '../../ui/console/text.ts';

/** On every page, since it explains why nothing works. */
export function PausedBanner(): JSX.Element | null {
  if (!useLive(overviewRoutes.pause).data?.paused) return null;
  return (
    <div class="notice warn row" role="status">
      {t('paused')}
      <ActionButton class="small" action={() => api(overviewRoutes.setPause, { body: { paused: false } })}>
        {t('paused.resume')}
      </ActionButton>
    </div>
  );
}
