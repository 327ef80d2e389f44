import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { formatNumber } from '../format.ts';
import { t } from './words.ts';

interface Props<Item> {
  items: Item[];
  children(shown: Item[]): ComponentChildren;
  step?: number;
}

/** Shows a long list a step at a time, so that its length costs nothing until it is read. */
export function Gradual<Item>({ items, children, step = 50 }: Props<Item>): JSX.Element {
  const [count, setCount] = useState(step);
  return (
    <>
      {children(items.slice(0, count))}
      {count < items.length && (
        <button type="button" class="small result-more" onClick={() => setCount(count + step)}>
          {t('showMore', { share: `${formatNumber(count)} / ${formatNumber(items.length)}` })}
        </button>
      )}
    </>
  );
}

/** Its content is built only once it is opened. */
export function Fold({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary dir="auto">{label}</summary>
      {open && children}
    </details>
  );
}
