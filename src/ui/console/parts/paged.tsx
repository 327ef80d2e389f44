import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useLive } from '../live.ts';
import { t } from '../text.ts';
import { Loaded } from './states.tsx';

const PAGE_SIZE = 25;

interface PagedProps<T> {
  topic: string | string[];
  /** A list, newest first, that takes `limit` and `before`. */
  path: string;
  query?: Record<string, string>;
  cursorOf(item: T): string | number;
  empty: JSX.Element;
  children(items: T[]): ComponentChildren;
}

/** One live page of a list, so that the console costs the same however long the list grows. */
export function Paged<T>({ topic, path, query, cursorOf, empty, children }: PagedProps<T>): JSX.Element {
  const [cursors, setCursors] = useState<string[]>([]);
  const before = cursors.at(-1);
  // The one item too many tells whether another page follows.
  const search = new URLSearchParams({ ...query, limit: String(PAGE_SIZE + 1), ...(before && { before }) });
  const live = useLive<T[]>(topic, `${path}?${search}`);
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
