import type { JSX } from 'preact';
import { useLive } from '../../../../ui/console/live.ts';
import { hrefOf } from '../../../../ui/console/route.ts';
import { ceilingRoutes } from '../../contract/routes.ts';
import { t } from '../text.ts';

/** At the lifetime ceiling, links look active and yet none of them runs. */
export function CeilingWarning(): JSX.Element | null {
  const runs = useLive(ceilingRoutes.list).data?.execution;
  if (!runs || runs.used < runs.limit) return null;
  return (
    <p class="notice bad">
      {t('ceiling.reached')} <a href={hrefOf('settings')}>{t('ceiling.low.raise')}</a>
    </p>
  );
}
