import type { Change, Risk } from '../contract/changes.ts';

export interface Folder {
  /** Unique in the tree. */
  key: string;
  name: string;
  isRepository: boolean;
  /** Everything below it. */
  changes: Change[];
  children: (Folder | Leaf)[];
}

export interface Leaf {
  name: string;
  change: Change;
}

export interface Row {
  node: Folder | Leaf;
  depth: number;
}

/** The key of the folder that holds all generated and ignored paths. No path is empty, so it is no other's. */
export const FOLDED = '';

const rank: Record<Risk, number> = { high: 0, medium: 1, low: 2 };

/** The riskiest come first at every level, and the folded paths last of all. */
export function treeOf(changes: Change[]): Folder['children'] {
  const sorted = [...changes].sort((one, other) => rank[one.risk] - rank[other.risk]);
  const folded = sorted.filter((change) => change.folded);
  const tree = childrenOf(
    sorted.filter((change) => !change.folded),
    0,
    '',
  );
  if (folded.length === 0) return tree;
  return [
    ...tree,
    { key: FOLDED, name: '', isRepository: false, changes: folded, children: childrenOf(folded, 0, '/') },
  ];
}

/** The paths share their first `start` characters. */
function childrenOf(changes: Change[], start: number, keyPrefix: string): Folder['children'] {
  const groups = new Map<string | Change, Change[]>();
  for (const change of changes) {
    const end = change.path.indexOf('/', start);
    const place = end < 0 ? change : change.path.slice(0, end);
    const group = groups.get(place);
    if (group) group.push(change);
    else groups.set(place, [change]);
  }
  return Array.from(groups, ([place, group]) => {
    if (typeof place !== 'string') return { name: place.path.slice(start), change: place };
    const name = place.slice(start);
    const isRepository = group.some(({ repository }) => repository === place);
    const children = childrenOf(group, place.length + 1, keyPrefix);
    const [only] = children;
    const isMereStep = children.length === 1 && only && 'children' in only && !isRepository;
    return isMereStep
      ? { ...only, name: `${name}/${only.name}` }
      : { key: keyPrefix + place, name, isRepository, changes: group, children };
  });
}

export function rowsOf(nodes: Folder['children'], isOpen: (folder: Folder) => boolean, depth = 0): Row[] {
  return nodes.flatMap((node) => [
    { node, depth },
    ...('children' in node && isOpen(node) ? rowsOf(node.children, isOpen, depth + 1) : []),
  ]);
}
