import type { ComponentChildren, JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { formatNumber } from '../format.ts';
import { language } from '../i18n.ts';
import { type Data, fieldOf, isNumeric } from './data.ts';
import { saveFile } from './download.ts';
import { cellText, csvOf, sortRows, type Table } from './table.ts';
import { t } from './words.ts';

const PAGE_ROWS = 25;

interface Props {
  table: Table;
  cell(value: Data): ComponentChildren;
}

/** Only one page of rows is ever in the document, however long the table. */
export function TableView({ table, cell }: Props): JSX.Element {
  const { columns, rows } = table;
  const [order, setOrder] = useState<{ column: string; descending: boolean }>();
  const [search, setSearch] = useState('');
  const [first, setFirst] = useState(0);

  const numeric = useMemo(
    () => columns.map((column) => rows.every((row) => isNumeric(fieldOf(row, column) ?? 0))),
    [table],
  );
  const sorted = useMemo(
    () => (order ? sortRows(rows, order.column, order.descending, language.value) : rows),
    [table, order],
  );
  const searching = search.trim() !== '';
  const texts = useMemo(
    () => (searching ? sorted.map((row) => Object.values(row).map(cellText).join('\n').toLowerCase()) : []),
    [sorted, searching],
  );
  const wanted = search.trim().toLowerCase();
  const found = searching ? sorted.filter((_, i) => texts[i]?.includes(wanted)) : sorted;
  const page = found.slice(first, first + PAGE_ROWS);
  const paged = rows.length > PAGE_ROWS;

  function sortBy(column: string): void {
    if (order?.column !== column) setOrder({ column, descending: false });
    else setOrder(order.descending ? undefined : { column, descending: true });
    setFirst(0);
  }

  function turnTo(row: number): void {
    if (row >= 0 && row < found.length) setFirst(row);
  }

  return (
    <div class="result-part">
      {paged && (
        <input
          type="search"
          aria-label={t('search')}
          placeholder={t('search')}
          value={search}
          onInput={(event) => {
            setSearch(event.currentTarget.value);
            setFirst(0);
          }}
        />
      )}
      <div class="result-table">
        <table>
          <thead>
            <tr>
              {columns.map((column, i) => (
                <th
                  key={column}
                  scope="col"
                  class={numeric[i] ? 'numeric' : undefined}
                  aria-sort={order?.column === column ? (order.descending ? 'descending' : 'ascending') : undefined}
                >
                  <button type="button" onClick={() => sortBy(column)}>
                    <bdi>{column || '—'}</bdi>
                  </button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {page.map((row) => (
              <tr key={row}>
                {columns.map((column, i) => (
                  <td key={column} class={numeric[i] ? 'numeric' : undefined}>
                    {cell(fieldOf(row, column) ?? null)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div class="row">
        {paged && (
          <>
            <span class="muted result-range" aria-live="polite">
              {found.length === 0
                ? t('noRows')
                : t('rowRange', {
                    first: formatNumber(first + 1),
                    last: formatNumber(first + page.length),
                    total: formatNumber(found.length),
                  })}
            </span>
            <button type="button" class="small" aria-disabled={first === 0} onClick={() => turnTo(first - PAGE_ROWS)}>
              {t('previous')}
            </button>
            <button
              type="button"
              class="small"
              aria-disabled={first + PAGE_ROWS >= found.length}
              onClick={() => turnTo(first + PAGE_ROWS)}
            >
              {t('next')}
            </button>
          </>
        )}
        <button type="button" class="small" onClick={() => saveFile('table.csv', csvOf({ columns, rows: found }))}>
          {t(searching ? 'downloadFoundCsv' : 'downloadCsv')}
        </button>
      </div>
    </div>
  );
}
