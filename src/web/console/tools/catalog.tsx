import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { ListedTool } from '../../../protocol/links.ts';
import { useLive } from '../live.ts';
import { PageHeader } from '../parts/page-header.tsx';
import { type Ask, usePrompt } from '../parts/prompt.tsx';
import { EmptyState, Loaded } from '../parts/states.tsx';
import { hrefOf } from '../route.ts';
import { t } from '../text.ts';
import { toolSearch } from './search.ts';
import { ToolRow } from './tool-row.tsx';

const SHOWN_AT_ONCE = 100;

export function ToolCatalog(): JSX.Element {
  const live = useLive<ListedTool[]>('tools', '/tools');
  const { ask, prompt } = usePrompt();
  return (
    <>
      <PageHeader title={t('nav.tools')} description={t('tools.about')}>
        <a class="button" href={hrefOf('servers')}>
          {t('tools.connect')}
        </a>
      </PageHeader>
      <Loaded live={live}>
        {(tools) =>
          tools.length > 0 ? (
            <ToolList tools={tools} ask={ask} />
          ) : (
            <EmptyState title={t('tools.none')}>{t('tools.none.hint')}</EmptyState>
          )
        }
      </Loaded>
      {prompt}
    </>
  );
}

function ToolList({ tools, ask }: { tools: ListedTool[]; ask: Ask }): JSX.Element {
  const [query, setQuery] = useState('');
  const [shown, setShown] = useState(SHOWN_AT_ONCE);
  const search = useMemo(() => toolSearch(tools), [tools]);
  const found = useMemo(() => search(query), [search, query]);
  const held = tools.filter(({ obstacle }) => obstacle === 'held').length;
  const visible = found.slice(0, shown);
  return (
    <>
      {held > 0 && (
        <p class="notice warn">
          {t('tools.held', { count: held })} <a href={hrefOf('tools', 'review')}>{t('review.open')}</a>
        </p>
      )}
      <div class="tool-search">
        <input
          type="search"
          dir="auto"
          aria-label={t('tools.search')}
          placeholder={t('tools.search')}
          value={query}
          onInput={({ currentTarget }) => {
            setQuery(currentTarget.value);
            setShown(SHOWN_AT_ONCE);
          }}
        />
        <span class="muted" role="status">
          {t('tools.count', { count: found.length })}
        </span>
      </div>
      {found.length === 0 && <EmptyState title={t('tools.no_match')} />}
      {[...new Set(visible.map(({ server }) => server))].map((server) => (
        <section key={server} class="tool-group">
          <h2>
            <bdi>{server}</bdi>
          </h2>
          <ul class="rows">
            {visible
              .filter((tool) => tool.server === server)
              .map((tool) => (
                <ToolRow key={tool.id} tool={tool} ask={ask} />
              ))}
          </ul>
        </section>
      ))}
      {found.length > shown && (
        <button type="button" onClick={() => setShown(shown + SHOWN_AT_ONCE)}>
          {t('tools.more', { count: found.length - shown })}
        </button>
      )}
    </>
  );
}
