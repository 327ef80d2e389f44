import type { ComponentChildren, JSX } from 'preact';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
import { formatNumber } from '../../../ui/format.ts';

const LISTED = 200;

/** A line feed or a tab is as much a disguise in a name as any unseen character. */
export function Path({ path }: { path: string }): JSX.Element {
  return (
    <code class="path" dir="ltr">
      <Revealed text={path.replaceAll('\n', '␊').replaceAll('\t', '␉')} />
    </code>
  );
}

interface Props<Item> {
  items: Item[];
  children(item: Item): ComponentChildren;
}

/** Paths, each with a remark. */
export function PathList<Item extends { path: string }>({ items, children }: Props<Item>): JSX.Element {
  return (
    <ul class="path-list">
      {items.slice(0, LISTED).map((item, index) => (
        <li key={index}>
          <Path path={item.path} /> <span>{children(item)}</span>
        </li>
      ))}
      {items.length > LISTED && <li>+{formatNumber(items.length - LISTED)}</li>}
    </ul>
  );
}
