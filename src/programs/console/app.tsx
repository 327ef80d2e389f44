import type { ComponentType, JSX } from 'preact';
import { useEffect, useErrorBoundary, useState } from 'preact/hooks';
import { messageOf } from '../../platform/contract/errors.ts';
import { formatNumber } from '../../ui/format.ts';
import { Bell } from '../../features/bell/console/ringer.ts';
import { Gate } from './gate.tsx';
import { useLive } from '../../ui/console/live.ts';
import { type PageEntry, pages } from './pages.ts';
import { ErrorState, Loading } from '../../ui/console/parts/states.tsx';
import { PausedBanner } from './paused-banner.tsx';
import { hrefOf, route } from '../../ui/console/route.ts';
import { standing } from '../../ui/console/session.ts';
import { t } from '../../ui/console/text.ts';

export function App(): JSX.Element {
  if (standing.value !== 'inside') return <Gate standing={standing.value} />;
  const current = pages.find(({ id }) => id === route.value.page) ?? pages[0];
  return (
    <div class="console">
      <Sidebar current={current} />
      <Bell />
      <main>
        <PausedBanner />
        <LoadedPage key={current.id} page={current} />
      </main>
    </div>
  );
}

/** On a narrow screen the pages fold behind one button, however many there are. */
function Sidebar({ current }: { current: PageEntry }): JSX.Element {
  const [open, setOpen] = useState(false);
  const count = useLive<unknown[]>('approvals', '/approvals').data?.length ?? 0;
  const waiting = count > 0 && (
    <span class="count" role="img" aria-label={t('nav.waiting', { count })}>
      {formatNumber(count)}
    </span>
  );
  return (
    <header class="sidebar">
      <span class="brand">Sharelet</span>
      <button type="button" class="small menu" aria-expanded={open} onClick={() => setOpen(!open)}>
        {t('nav.menu')}
        {waiting}
      </button>
      <nav aria-label={t('nav.label')}>
        {pages.map(({ id, title }) => (
          <a
            key={id}
            href={hrefOf(id)}
            aria-current={id === current.id ? 'page' : undefined}
            onClick={() => setOpen(false)}
          >
            {t(title)}
            {id === 'approvals' && waiting}
          </a>
        ))}
      </nav>
    </header>
  );
}

function LoadedPage({ page }: { page: PageEntry }): JSX.Element {
  const [{ Page, error }, setOutcome] = useState<{ Page?: ComponentType; error?: unknown }>({});
  useEffect(() => {
    page.load().then(
      (Page) => setOutcome({ Page }),
      (error: unknown) => setOutcome({ error }),
    );
  }, [page]);
  const [crash] = useErrorBoundary((thrown) => reportError(thrown));
  if (error || crash) return <ErrorState error={error ?? messageOf(crash)} retry={() => location.reload()} />;
  return Page ? <Page /> : <Loading />;
}
