import type { ComponentType, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Gate } from './gate.tsx';
import { type PageEntry, pages } from './pages.ts';
import { ErrorState, Loading } from './parts/states.tsx';
import { hrefOf, route } from './route.ts';
import { standing } from './session.ts';
import { t } from './text.ts';

export function App(): JSX.Element {
  if (standing.value !== 'inside') return <Gate standing={standing.value} />;
  const current = pages.find(({ id }) => id === route.value.page) ?? pages[0];
  return (
    <div class="console">
      <header class="sidebar">
        <span class="brand">Sharelet</span>
        <nav aria-label={t('nav.label')}>
          {pages.map(({ id, title }) => (
            <a key={id} href={hrefOf(id)} aria-current={id === current.id ? 'page' : undefined}>
              {t(title)}
            </a>
          ))}
        </nav>
      </header>
      <main>
        <LoadedPage key={current.id} page={current} />
      </main>
    </div>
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
  if (error) return <ErrorState error={error} retry={() => location.reload()} />;
  return Page ? <Page /> : <Loading />;
}
