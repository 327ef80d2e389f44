import { isNull } from '../../../platform/contract/schema/index.ts';
import type { InputAccess } from '../contract/inputs.ts';
import { ANY } from './members.ts';
import { isFreeText } from './sensitivity.ts';
import { isNumeric } from './shapes.ts';
import type { InputNode } from './tree.ts';

type Kind = InputAccess['kind'];

/** The kinds of access that can be applied to an input. `key` is the last of its pointer, and the root has none. */
export function possibleKinds(node: InputNode, key: string | undefined): Kind[] {
  if (key === undefined) return ['open'];
  const isItem = key === ANY || /^\d+$/.test(key);
  const values = [node, ...itemsWithin(node)];
  const has = (test: typeof isNumeric): boolean => values.some(({ variants }) => variants.some(test));
  return [
    'open',
    ...when(!isItem, 'fixed', 'omitted'),
    ...when(!node.variants.every(isNull), 'choices'),
    ...when(has(isNumeric), 'range'),
    ...when(has(isFreeText), 'folder', 'hosts', 'upload'),
    ...when(!isItem && node.variants.some(isFreeText), 'download'),
  ];
}

/** The items of a list or map, theirs, and so on. A rule on the holder narrows them all. */
export function itemsWithin(node: InputNode, found = new Set<InputNode>()): Set<InputNode> {
  const item = node.hasExtras ? undefined : node.children.get(ANY);
  return item && !found.has(item) ? itemsWithin(item, found.add(item)) : found;
}

function when(condition: boolean, ...kinds: Kind[]): Kind[] {
  return condition ? kinds : [];
}
