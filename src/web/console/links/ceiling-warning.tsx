import type { JSX } from 'preact';
import type { Ceilings } from '../../../protocol/links.ts';
import { useLive } from '../live.ts';
import { hrefOf } from '../route.ts';
import { t } from '../text.ts';

/** At the lifetime ceiling, links look active and yet none of them runs. */
export function CeilingWarning(): JSX.Element | null {
  const runs = useLive<Ceilings>(['ceilings', 'runs'], '/ceilings').data?.execution;
  if (!runs || runs.used < runs.limit) return null;
  return (
    <p class="notice bad">
      {t('ceiling.reached')} <a href={hrefOf('settings')}>{t('ceiling.low.raise')}</a>
    </p>
  );
}
