import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { useLive } from '../../../../ui/console/live.ts';
import { PageHeader } from '../../../../ui/console/parts/page-header.tsx';
import { type Ask, usePrompt } from '../../../../ui/console/parts/prompt.tsx';
import { EmptyState, Loaded } from '../../../../ui/console/parts/states.tsx';
import { hrefOf } from '../../../../ui/console/route.ts';
import type { ToolPage } from '../../contract/links.ts';
import { toolRoutes } from '../../contract/routes.ts';
import { t } from '../text.ts';
import { ToolRow } from './tool-row.tsx';
import './tools.css';

const SHOWN_AT_ONCE = 100;

interface Search {
  query: string;
  limit: number;
}

export function ToolCatalog(): JSX.Element {
  return (
    <>
      <PageHeader title={t('nav.tools')} description={t('tools.about')}>
        <a class="button" href={hrefOf('servers')}>
          {t('tools.connect')}
        </a>
      </PageHeader>
      <ToolFinder shownAtFirst={SHOWN_AT_ONCE} />
    </>
  );
}

/** Search and share. `shownAtFirst` tools show until the owner searches or asks for more. */
export function ToolFinder({ shownAtFirst }: { shownAtFirst: number }): JSX.Element {
  const [search, setSearch] = useState<Search>({ query: '', limit: shownAtFirst });
  const live = useLive(toolRoutes.search, { query: search });
  // The last answer stays while the next is on its way, so that the search box keeps its focus.
  const latest = useRef(live.data);
  latest.current = live.data ?? latest.current;
  const { ask, prompt } = usePrompt();
  return (
    <>
      <Loaded live={{ ...live, data: latest.current }}>
        {(page) => <ToolList page={page} search={search} onSearch={setSearch} ask={ask} />}
      </Loaded>
      {prompt}
    </>
  );
}

interface ToolListProps {
  page: ToolPage;
  search: Search;
  onSearch(search: Search): void;
  ask: Ask;
}

function ToolList({ page: { tools, found, held }, search, onSearch, ask }: ToolListProps): JSX.Element {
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
          value={search.query}
          onInput={({ currentTarget }) => onSearch({ query: currentTarget.value, limit: SHOWN_AT_ONCE })}
        />
        <span class="muted" role="status">
          {t('tools.count', { count: found })}
        </span>
      </div>
      {found === 0 && <EmptyState title={t('tools.no_match')} />}
      {[...new Set(tools.map(({ server }) => server))].map((server) => (
        <section key={server} class="tool-group">
          <h2>
            <bdi>{server}</bdi>
          </h2>
          <ul class="rows">
            {tools
              .filter((tool) => tool.server === server)
              .map((tool) => (
                <ToolRow key={tool.id} tool={tool} ask={ask} />
              ))}
          </ul>
        </section>
      ))}
      {found > tools.length && (
        <button type="button" onClick={() => onSearch({ ...search, limit: search.limit + SHOWN_AT_ONCE })}>
          {t('tools.more', { count: found - tools.length })}
        </button>
      )}
    </>
  );
}
