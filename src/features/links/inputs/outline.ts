import { childPointer, type JsonSchema, type Pointer } from '../../../platform/contract/json.ts';
import { resolve, textOf, typesOf } from '../../../platform/contract/schema/index.ts';
import type { InputOutline } from '../contract/inputs.ts';
import { itemsWithin, possibleKinds } from './access-kinds.ts';
import { ANY, containerOf, membersOf, signatureOf, unionOf } from './members.ts';
import { standAlone } from './subschemas.ts';
import type { ToolSchema } from './tool-schema.ts';
import type { InputNode } from './tree.ts';

/** Definitions that refer to each other can be reached in countless ways. Inputs past this many are guarded unlisted. */
const MAX_ROWS = 2000;

export interface Row {
  pointer: Pointer;
  key?: string;
  node: InputNode;
  parent?: Row;
  children: Row[];
}

interface Container {
  signature: string;
  keys: Set<string>;
}

function describeContainer(variant: JsonSchema): Container {
  const { named, rest } = membersOf(variant);
  return { signature: signatureOf(variant), keys: new Set([...named.keys(), ...(rest === undefined ? [] : [ANY])]) };
}

/** Every input, parents first. One that repeats an outer input is listed without its members. */
export function rowsOf(tree: InputNode): Row[] {
  const top: Row = { pointer: '', node: tree, children: [] };
  const containers = new Map<InputNode, Container[]>();
  const containersOf = (node: InputNode): Container[] => {
    if (!containers.has(node)) containers.set(node, node.variants.filter(containerOf).map(describeContainer));
    return containers.get(node) as Container[];
  };
  const isWithin = ({ key, parent }: Row, signature: string): boolean =>
    parent !== undefined &&
    (containersOf(parent.node).some((outer) => outer.signature === signature && outer.keys.has(key as string)) ||
      isWithin(parent, signature));

  // Level by level, so that it is the deepest that go unlisted.
  const queue = [top];
  for (const row of queue) {
    if (queue.length > MAX_ROWS) break;
    if (containersOf(row.node).every(({ signature }) => isWithin(row, signature))) continue;
    for (const [key, node] of row.node.children) {
      const isFreeForm = key === ANY && node.variants.some((variant) => typesOf(variant).length === 0);
      if (isFreeForm && (row.node.hasExtras || row === top)) continue;
      const child = { pointer: childPointer(row.pointer, key), key, node, parent: row, children: [] };
      row.children.push(child);
      queue.push(child);
    }
  }
  const inOrder = (row: Row): Row[] => [row, ...row.children.flatMap(inOrder)];
  return inOrder(top).slice(tree.hasExtras ? 0 : 1);
}

export function outlineOf({ root, tree }: ToolSchema): InputOutline[] {
  function titleOf({ key, node, parent }: Row): string {
    if (key === undefined || !parent) return '';
    return textOf(resolve(node.sources[0], root).title) ?? (key === ANY ? titleOf(parent) : key);
  }
  return rowsOf(tree).map((row) => {
    const { pointer, key, node, parent } = row;
    const required = !parent || key === ANY || parent.node.required.has(key as string);
    return {
      pointer,
      title: titleOf(row),
      description: parent && textOf(resolve(node.sources[0], root).description),
      required,
      schema: standAlone(unionOf(node.sources), root),
      sensitivity: node.sensitivity,
      usualAccess: node.usualAccess,
      accepts: suitableKinds(row).filter((kind) => kind !== 'omitted' || !required),
    };
  });
}

/** Any text can be given a folder or hosts, but an input that is known to be something else is not offered them. */
function suitableKinds({ node, key }: Row): InputOutline['accepts'] {
  const values = [node, ...itemsWithin(node)];
  const known = values.map(({ sensitivity }) => sensitivity).find(Boolean);
  const isEncoded = values.some(({ encoding }) => encoding);
  const mayBePath = known === 'path' || (!known && !isEncoded);
  return possibleKinds(node, key).filter((kind) => {
    if (kind === 'folder' || kind === 'download') return mayBePath;
    if (kind === 'upload') return mayBePath || isEncoded;
    return kind !== 'hosts' || known === 'url' || (!known && !isEncoded && !node.usualAccess);
  });
}
