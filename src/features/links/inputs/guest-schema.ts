import { type Json, type JsonSchema, mayBeRounded } from '../../../platform/contract/json.ts';
import { sameJson } from '../../../platform/contract/schema/index.ts';
import { type Contents, holdsGuard, type Plan, type Shape } from './plan.ts';
import { defaultFits } from './shapes.ts';

/** Shapes as one schema in the 2020-12 dialect. Every object in it is closed unless its plan opens it. */
export function schemaOfShapes(topShapes: Shape[]): JsonSchema {
  const uses = countUses(topShapes);
  const names = new Map<Contents, string>();
  const $defs: JsonSchema = {};

  function ofShapes(shapes: Shape[]): JsonSchema {
    const schemas = shapes.map((shape) => ({ ...shape.notes, ...shape.schema, ...membersOrRef(shape) }));
    return schemas.length === 1 ? (schemas[0] as JsonSchema) : { anyOf: schemas };
  }

  function ofPlan(plan: Plan): JsonSchema {
    return { ...ofShapes(plan.shapes), ...notesFor(plan) };
  }

  function membersOrRef({ contents }: Shape): JsonSchema {
    if (!contents) return {};
    if (uses.get(contents) === 1) return ofMembers(contents);
    if (!names.has(contents)) {
      const name = `d${names.size}`;
      names.set(contents, name);
      $defs[name] = ofMembers(contents);
    }
    return { $ref: `#/$defs/${names.get(contents)}` };
  }

  function ofMembers({ container, named, rest, required, obstacles }: Contents): JsonSchema {
    // Reached only from within itself, before it was known to be unusable.
    if (obstacles.length > 0) return { not: {} };
    const others = rest ? ofPlan(rest) : false;
    if (container === 'array') {
      return { ...(named.size > 0 && { prefixItems: [...named.values()].map(ofPlan) }), items: others };
    }
    const shown = [...named].filter(([, plan]) => plan.isShown);
    return {
      ...((shown.length > 0 || !rest) && {
        properties: Object.fromEntries(shown.map(([key, plan]) => [key, ofPlan(plan)])),
      }),
      ...(required.length > 0 && { required }),
      additionalProperties: sameJson(others, {}) || others,
    };
  }

  const [only, ...more] = topShapes;
  // The top level is always written out, as MCP and the form expect its properties there.
  const top =
    only?.contents && more.length === 0 ? { ...only.schema, ...ofMembers(only.contents) } : ofShapes(topShapes);
  return names.size > 0 ? { ...top, $defs } : top;
}

function countUses(shapes: Shape[], uses = new Map<Contents, number>()): Map<Contents, number> {
  for (const { contents } of shapes) {
    if (!contents) continue;
    uses.set(contents, (uses.get(contents) ?? 0) + 1);
    if (uses.get(contents) !== 1) continue;
    for (const plan of [...contents.named.values(), contents.rest]) countUses(plan?.shapes ?? [], uses);
  }
  return uses;
}

function notesFor(plan: Plan): JsonSchema {
  const { notes, rule: { label, help, access } = {} } = plan;
  const kept: Record<string, Json | undefined> = { ...notes };
  // A default or an example may hold the very value that is kept from the guest.
  if ((notes.default !== undefined || notes.examples) && holdsGuard(plan)) {
    kept.examples = undefined;
    if (!defaultFits(notes.default, access)) kept.default = undefined;
  }
  // A long id was rounded when the schema was read, and would show as another id.
  for (const name of ['default', 'examples']) if ([kept[name]].flat(2).some(mayBeRounded)) kept[name] = undefined;
  // What the tool says of a path or an encoding is not true of what the guest gives.
  if (access?.kind === 'upload' || access?.kind === 'folder') kept.description = undefined;
  const all = { ...kept, title: label || kept.title, description: help ?? kept.description };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined)) as JsonSchema;
}
