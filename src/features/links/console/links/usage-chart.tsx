import type { JSX } from 'preact';
import { useLive } from '../../../../ui/console/live.ts';
import { Loaded } from '../../../../ui/console/parts/states.tsx';
import { now } from '../../../../ui/console/parts/time.tsx';
import { language } from '../../../../ui/i18n.ts';
import type { Link } from '../../contract/links.ts';
import { linkRoutes } from '../../contract/routes.ts';
import { t } from '../text.ts';
import { type UsageBar, usageBars } from './usage.ts';

export function UsageChart({ link }: { link: Link }): JSX.Element {
  const live = useLive(linkRoutes.usage, { params: { id: link.id } });
  return <Loaded live={live}>{(usage) => <Bars {...usageBars(usage, link.createdAt, now())} />}</Loaded>;
}

/** To a screen reader, a list of the hours or days that had runs. */
function Bars({ unit, bars }: { unit: 'hour' | 'day'; bars: UsageBar[] }): JSX.Element {
  const { format } = new Intl.DateTimeFormat(
    language.value,
    unit === 'hour' ? { weekday: 'short', hour: 'numeric', minute: '2-digit' } : { month: 'short', day: 'numeric' },
  );
  const tallest = Math.max(1, ...bars.map(({ succeeded, other }) => succeeded + other));
  const total = (kind: 'succeeded' | 'other'): number => bars.reduce((sum, bar) => sum + bar[kind], 0);
  return (
    <figure class="usage">
      <ol aria-label={t(`usage.by_${unit}`)}>
        {bars.map(({ start, succeeded, other }) => {
          const counts = [t('usage.succeeded', { count: succeeded }), t('usage.other', { count: other })];
          const text = `${format(start)}: ${counts.join(' · ')}`;
          return (
            <li key={start} title={text} aria-hidden={succeeded + other === 0}>
              <span class="visually-hidden">{text}</span>
              {other > 0 && <span class="other" style={{ blockSize: `${(100 * other) / tallest}%` }} />}
              {succeeded > 0 && <span class="succeeded" style={{ blockSize: `${(100 * succeeded) / tallest}%` }} />}
            </li>
          );
        })}
      </ol>
      <figcaption class="muted">
        <span>{t(`usage.by_${unit}`)}</span>
        <span class="key">
          <span class="succeeded" /> {t('usage.succeeded', { count: total('succeeded') })}
        </span>
        <span class="key">
          <span class="other" /> {t('usage.other', { count: total('other') })}
        </span>
      </figcaption>
    </figure>
  );
}
