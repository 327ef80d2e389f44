import type { Signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { formatNumber } from '../../../ui/format.ts';
import type { Change } from '../contract/changes.ts';
import { Path } from './path.tsx';
import { type Selection, type Tick, tickOf, withChangeToggled, withGroupToggled } from './selection.ts';
import { t } from './text.ts';
import { FOLDED, type Folder, type Leaf, rowsOf, treeOf } from './tree.ts';

/** Only the rows near the view are drawn, so each has the same height. */
const ROW_PIXELS = 32;
const ROWS_DRAWN = 60;
const ROWS_ABOVE = 10;
const MAX_INDENT = 8;

const signs: Record<Change['change'], string> = {
  added: '+',
  deleted: '−',
  modified: '•',
  renamed: '→',
  mode: '•',
  replaced: '•',
  repository: '•',
};

interface Props {
  changes: Change[];
  selection: Signal<Selection>;
  /** The ids that the owner has had the chance to see. */
  known: ReadonlySet<string>;
  shown?: Change;
  show(change: Change): void;
}

export function FileTree({ changes, selection, known, shown, show }: Props): JSX.Element {
  const [filter, setFilter] = useState('');
  const [flipped, setFlipped] = useState<ReadonlySet<string>>(new Set());
  const [topRow, setTopRow] = useState(0);
  const view = useRef<HTMLDivElement>(null);

  const words = filter.trim().toLowerCase().normalize();
  const matches = useMemo(
    () => changes.filter(({ path }) => path.toLowerCase().normalize().includes(words)),
    [changes, words],
  );
  const tree = useMemo(() => treeOf(matches), [matches]);
  const isOpen = ({ key }: Folder) => (key !== FOLDED || words !== '') !== flipped.has(key);
  const rows = useMemo(() => rowsOf(tree, isOpen), [tree, flipped]);
  const first = Math.max(0, Math.min(topRow - ROWS_ABOVE, rows.length - ROWS_DRAWN));
  useLayoutEffect(() => view.current?.scrollTo(0, 0), [words]);

  function flip({ key }: Folder): void {
    const next = new Set(flipped);
    if (!next.delete(key)) next.add(key);
    setFlipped(next);
  }

  /** The arrow keys walk the files. */
  function step(event: KeyboardEvent): void {
    const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    const files = [...(view.current?.querySelectorAll<HTMLElement>('.tree-file') ?? [])];
    const next = files[files.indexOf(event.currentTarget as HTMLElement) + direction];
    next?.focus();
    next?.click();
  }

  function folderRow(folder: Folder): JSX.Element {
    const name = folder.key === FOLDED ? t('folded') : folder.name;
    return (
      <>
        <TickBox label={name} selection={selection} changes={folder.changes} />
        <button type="button" aria-expanded={isOpen(folder)} onClick={() => flip(folder)}>
          {folder.key === FOLDED ? <span class="path">{name}</span> : <Path path={name} />}
          {folder.isRepository && <span class="badge">{t('repository')}</span>}
          <span class="muted">{formatNumber(folder.changes.length)}</span>
        </button>
      </>
    );
  }

  function fileRow({ name, change }: Leaf): JSX.Element {
    return (
      <>
        <TickBox label={change.path} selection={selection} changes={change} />
        <button
          type="button"
          class="tree-file"
          title={change.path}
          aria-current={change.id === shown?.id}
          onClick={() => show(change)}
          onKeyDown={step}
        >
          <span class={`sign ${change.change}`} role="img" aria-label={t(`change.${change.change}`)}>
            {signs[change.change]}
          </span>
          <Path path={name} />
          {!known.has(change.id) && <span class="badge">{t('fresh')}</span>}
          {change.conflict && <span class="badge warn">{t('conflict')}</span>}
          {change.risk !== 'low' && <RiskBadge change={change} />}
        </button>
      </>
    );
  }

  return (
    <div class="tree">
      <div class="tree-top">
        <TickBox label={t('select_all')} selection={selection} changes={matches.filter(({ folded }) => !folded)} />
        <input
          type="search"
          aria-label={t('filter')}
          placeholder={t('filter')}
          value={filter}
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        />
      </div>
      <div
        ref={view}
        class="tree-view"
        dir="ltr"
        onScroll={({ currentTarget }) => setTopRow(Math.floor(currentTarget.scrollTop / ROW_PIXELS))}
      >
        <ul
          aria-label={t('files')}
          style={{ blockSize: `${rows.length * ROW_PIXELS}px`, paddingBlockStart: `${first * ROW_PIXELS}px` }}
        >
          {rows.slice(first, first + ROWS_DRAWN).map(({ node, depth }, index) => (
            <li
              key={'change' in node ? `file ${node.change.path}` : `folder ${node.key}`}
              aria-posinset={first + index + 1}
              aria-setsize={rows.length}
              style={{ blockSize: `${ROW_PIXELS}px`, paddingInlineStart: `${Math.min(depth, MAX_INDENT) * 0.75}rem` }}
            >
              {'change' in node ? fileRow(node) : folderRow(node)}
            </li>
          ))}
        </ul>
        {rows.length === 0 && <p class="muted">{t('no_match')}</p>}
      </div>
    </div>
  );
}

export function RiskBadge({ change: { risk } }: { change: Change }): JSX.Element {
  return <span class={`badge ${{ high: 'bad', medium: 'warn', low: '' }[risk]}`}>{t(`risk.${risk}`)}</span>;
}

interface TickBoxProps {
  label: string;
  selection: Signal<Selection>;
  /** A list is ticked in bulk, which passes over high risks. */
  changes: Change | Change[];
}

function TickBox({ label, selection, changes }: TickBoxProps): JSX.Element {
  const isGroup = Array.isArray(changes);
  const tick: Tick = tickOf(selection.value, isGroup ? changes : [changes]);
  return (
    <label class="tick">
      <input
        type="checkbox"
        aria-label={label}
        checked={tick === 'all'}
        indeterminate={tick === 'some'}
        disabled={!isGroup && Boolean(changes.conflict)}
        onChange={({ currentTarget }) => {
          const next = isGroup
            ? withGroupToggled(selection.value, changes)
            : withChangeToggled(selection.value, changes);
          // A click clears the mark even where the tick stays as it was.
          currentTarget.indeterminate = tickOf(next, isGroup ? changes : [changes]) === 'some';
          selection.value = next;
        }}
      />
    </label>
  );
}
