import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ZodType } from 'zod';
import type { RequestOf, Route, Typed } from '../../../platform/contract/route.ts';
import { useLive } from '../live.ts';
import { t } from '../text.ts';
import { Loaded } from './states.tsx';

const PAGE_SIZE = 25;

/** Answers with a list, newest first, and takes `limit` and `before`. */
type ListRoute<T> = Route & { method: 'GET'; query: ZodType; reply: Typed<T[]> };

interface PagedProps<T, R extends Route> {
  route: R & ListRoute<T>;
  query?: RequestOf<R>['query'];
  cursorOf(item: T): string | number;
  empty: JSX.Element;
  children(items: T[]): ComponentChildren;
}

/** One live page of a list, so that the console costs the same however long the list grows. */
export function Paged<T, R extends Route>({ route, query, cursorOf, empty, children }: PagedProps<T, R>): JSX.Element {
  const [cursors, setCursors] = useState<string[]>([]);
  const before = cursors.at(-1);
  // The one item too many tells whether another page follows.
  const page = { query: { ...(query as object), limit: PAGE_SIZE + 1, before } };
  const live = useLive<ListRoute<T>>(route, page);
  const last = live.data && live.data.length > PAGE_SIZE ? live.data[PAGE_SIZE - 1] : undefined;
  return (
    <>
      <Loaded live={live}>{(items) => (items.length > 0 ? children(items.slice(0, PAGE_SIZE)) : empty)}</Loaded>
      {(before || last) && (
        <div class="row actions">
          <button type="button" class="small" disabled={!before} onClick={() => setCursors(cursors.slice(0, -1))}>
            {t('page.newer')}
          </button>
          <button
            type="button"
            class="small"
            disabled={live.data && !last}
            onClick={() => last && setCursors([...cursors, String(cursorOf(last))])}
          >
            {t('page.older')}
          </button>
        </div>
      )}
    </>
  );
}
