import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { useLive } from '../../../ui/console/live.ts';
import { Dialog } from '../../../ui/console/parts/dialog.tsx';
import { EmptyState, Loaded } from '../../../ui/console/parts/states.tsx';
import { language } from '../../../ui/i18n.ts';
import { servers } from '../contract/routes.ts';
import { t } from './text.ts';

/** A line in the log is no change event: a chatty server would keep every console busy. */
const REFRESH_MILLISECONDS = 2000;

export function LogDialog({ name, onClose }: { name: string; onClose(): void }): JSX.Element {
  const live = useLive(servers.log, { params: { name } });
  useEffect(() => {
    const timer = setInterval(live.reload, REFRESH_MILLISECONDS);
    return () => clearInterval(timer);
  }, [live.reload]);
  const clock = new Intl.DateTimeFormat(language.value, { timeStyle: 'medium' });
  return (
    <Dialog wide title={`${t('log')}: ${name}`} onClose={onClose}>
      <p class="muted">{t('log.about')}</p>
      <Loaded live={live}>
        {(lines) =>
          lines.length === 0 ? (
            <EmptyState title={t('log.none')} />
          ) : (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
            <section class="server-log" dir="ltr" tabIndex={0} aria-label={t('log')}>
              <pre>
                {lines.map(({ time, source, text }, index) => (
                  <div key={index}>
                    <span class="log-source">
                      <bdi>{clock.format(time)}</bdi> {source.padEnd(9)}
                    </span>
                    {text}
                  </div>
                ))}
              </pre>
            </section>
          )
        }
      </Loaded>
    </Dialog>
  );
}
