import type { InputAccess, InputRule, InputRules, Sensitivity } from '../../protocol/inputs.ts';
import { childPointer, type Json, type JsonSchema, type Pointer } from '../../protocol/json.ts';
import { isNull, requiredOf, resolve, variantsOf } from '../../protocol/schema/index.ts';
import { namesFolder } from './file-inputs.ts';
import { ANY, containerOf, membersOf, signatureOf } from './members.ts';
import type { Contents, IfAbsent, Obstacle, Plan, Shape } from './plan.ts';
import { isFreeText } from './sensitivity.ts';
import { defaultEscapes, narrowShape, notesOf, plainShape } from './shapes.ts';
import type { ToolSchema } from './tool-schema.ts';
import type { InputNode } from './tree.ts';

const dangers: Record<Sensitivity, string> = {
  path: 'names a path on this computer',
  url: 'names a URL or host',
  sql: 'takes SQL',
  command: 'takes a command or its arguments',
  script: 'takes code to run',
  credential: 'takes a credential',
  extra: 'takes properties that the tool does not declare',
};

interface Place {
  node: InputNode;
  /** Its own first. An input that repeats an outer one is under that one's rules too. */
  pointers: Pointer[];
  /** The access of the list or map that holds it. */
  inherited?: InputAccess;
  /** The containers round it, by identity. */
  outer: Map<string, { contents: Contents; pointers: Pointer[] }>;
  /** Containers planned since the last one that had rules within. Equal ones share a plan. */
  planned: Map<string, Contents>;
}

/** The rules must have been checked against the tool's inputs. */
export function planInputs(tool: ToolSchema, rules: InputRules): Plan {
  const ruled = Object.keys(rules);
  const rulesWithin = (pointer: Pointer): InputRule[] =>
    ruled.filter((other) => other.startsWith(`${pointer}/`)).map((other) => rules[other] as InputRule);
  const ruleAt = (pointers: Pointer[]): InputRule => Object.assign({}, ...pointers.map((at) => rules[at]).reverse());

  function planOf(source: Json, place: Place): Plan {
    const { node } = place;
    const rule = ruleAt(place.pointers);
    const access = accessOf(rule.access ?? place.inherited, node.usualAccess);
    const variants = variantsOf(source, tool.root);
    const notes = notesOf(resolve(source, tool.root));
    const hidden: Plan = {
      notes,
      rule,
      shapes: [],
      variants: [],
      isShown: false,
      ifAbsent: 'nothing',
      isGuarded: true,
      obstacles: [],
    };
    const blocked = (code: Obstacle['code'], says: string): Plan => ({
      ...hidden,
      obstacles: [{ pointer: '', code, says }],
    });
    const takes = (value: Json): boolean => tool.validatorOf(source).accepts(value);

    if (variants.length === 0)
      return blocked('unsupported_schema', 'allows no value, or refers to a missing definition');
    if (access?.kind === 'omitted') return blocked('invalid_rule', 'is required, so it cannot be left out');
    if (access?.kind === 'fixed') {
      return takes(access.value) ? { ...hidden, supply: access, ifAbsent: 'make' } : blocked('invalid_rule', misfit);
    }
    if (access?.kind === 'download') {
      const isFolder = variants.some((variant) => namesFolder(variant, node.clues));
      return { ...hidden, supply: { ...access, isFolder }, ifAbsent: 'make' };
    }
    if (!access && node.sensitivity && node.sensitivity !== 'extra' && variants.some(isFreeText)) {
      return blocked('choice_needed', needsChoice(node.sensitivity));
    }

    const values = access?.kind === 'choices' ? access.values.filter(takes) : undefined;
    const all: Shape[] = values
      ? [{ notes: {}, schema: { enum: values } }].filter(() => values.length > 0)
      : variants.flatMap((variant) => shapeOf(variant, access, place) ?? []);
    const obstacles = all.flatMap(({ contents }) => contents?.obstacles ?? []);
    const usable = all.filter(({ contents }) => !contents?.obstacles.length);
    const real = usable.filter(({ schema }) => !isNull(schema));
    if (usable.length === 0 || (real.length === 0 && obstacles.length > 0)) {
      return obstacles.length > 0 ? { ...hidden, obstacles } : blocked('invalid_rule', misfit);
    }
    const ifAbsent = defaultEscapes(node, notes.default, access) ? 'demand' : ifAbsentOf(real);
    return {
      notes,
      rule: { ...rule, access },
      shapes: ifAbsent === 'nothing' || values ? usable : real,
      variants: all,
      isShown: real.length === 0 || real.some(({ contents }) => !contents?.isBare),
      ifAbsent,
      isGuarded: (access !== undefined && access.kind !== 'open') || obstacles.length > 0,
      obstacles: [],
    };
  }

  function shapeOf(variant: JsonSchema, access: InputAccess | undefined, place: Place): Shape | undefined {
    const shape = plainShape(variant, tool.root);
    if (containerOf(variant)) return { ...shape, contents: contentsOf(variant, access, place) };
    return access && access.kind !== 'open' ? narrowShape(shape, variant, place.node, access) : shape;
  }

  function contentsOf(variant: JsonSchema, access: InputAccess | undefined, place: Place): Contents {
    const { node } = place;
    const { named, rest } = membersOf(variant);
    const container = containerOf(variant) as Contents['container'];
    // Only items and the values of a map take anything from their holder.
    const holder =
      rest === undefined && container === 'object' ? '' : JSON.stringify([node.clues.name, node.hasExtras, access]);
    const identity = signatureOf(variant) + holder;
    const repeated = place.outer.get(identity);
    const hasOwnRules = place.pointers.some((pointer) => rulesWithin(pointer).length > 0);
    const known = hasOwnRules ? undefined : (repeated?.contents ?? place.planned.get(identity));
    if (known) return known;

    const contents: Contents = {
      container,
      named: new Map(),
      required: [],
      ifAbsent: 'nothing',
      isBare: false,
      obstacles: [],
    };
    if (!hasOwnRules) place.planned.set(identity, contents);
    const pointers = [...new Set([...place.pointers, ...(repeated?.pointers ?? [])])];
    const outer = new Map(place.outer).set(identity, { contents, pointers });
    const planned = hasOwnRules ? new Map() : place.planned;

    function planMember(key: string, source: Json, isRequired: boolean): Plan {
      const isItem = key === ANY || container === 'array';
      const keys = isItem && key !== ANY ? [key, ANY] : [key];
      const at = pointers.flatMap((pointer) => keys.map((each) => childPointer(pointer, each)));
      const child = node.children.get(key) as InputNode;
      const plan = planOf(source, {
        node: child,
        pointers: at,
        inherited: isItem ? access : undefined,
        outer,
        planned,
      });
      // An owner who sets a rule within an input means it to be used.
      const isWanted = rulesWithin(at[0] as Pointer).some((rule) => rule.access && rule.access.kind !== 'omitted');
      const isMisfit = plan.obstacles.some(({ says }) => says === misfit);
      if (isRequired || isWanted || isMisfit) {
        contents.obstacles.push(
          ...plan.obstacles.map((each) => ({ ...each, pointer: childPointer('', key) + each.pointer })),
        );
      }
      return plan;
    }

    const required = container === 'array' ? [...named.keys()] : requiredOf(variant);
    for (const [key, source] of named) contents.named.set(key, planMember(key, source, required.includes(key)));

    const isOpened = access?.kind === 'open' || ruleAt(pointers.map((pointer) => childPointer(pointer, ANY))).access;
    const isRoot = node === tool.tree;
    const isClosed = container === 'object' && (node.hasExtras ? !isOpened : isRoot);
    if (rest !== undefined && !isClosed) {
      const plan = planMember(ANY, rest, named.size === 0);
      // An item stays in the form even with nothing to fill in, as the guest chooses how many there are.
      if (plan.shapes.length > 0 || named.size === 0) contents.rest = { ...plan, isShown: true };
    } else if (rest !== undefined && named.size === 0 && !isRoot) {
      contents.obstacles.push({ pointer: '', code: 'choice_needed', says: needsChoice('extra') });
    }
    if (container === 'object') settlePresence(contents, required);
    return contents;
  }

  return planOf(tool.root, { node: tool.tree, pointers: [''], outer: new Map(), planned: new Map() });
}

const misfit = 'has no value that both its rule and the other rules allow';

function needsChoice(sensitivity: Sensitivity): string {
  return `${dangers[sensitivity]} and is required, so choose what guests may give`;
}

/** An owner who only resizes an upload keeps the kinds of file that the tool asks for. */
function accessOf(chosen: InputAccess | undefined, usual: InputAccess | undefined): InputAccess | undefined {
  if (chosen?.kind === 'upload' && usual?.kind === 'upload')
    return { ...chosen, accept: chosen.accept ?? usual.accept };
  return chosen ?? usual;
}

function ifAbsentOf(shapes: Shape[]): IfAbsent {
  const ways = shapes.flatMap(({ contents }) => (contents?.container === 'object' ? [contents.ifAbsent] : []));
  if (ways.length === 0 || ways.includes('nothing')) return 'nothing';
  return ways.includes('make') ? 'make' : 'demand';
}

function settlePresence(contents: Contents, required: string[]): void {
  let holdsRule = false;
  for (const [key, plan] of contents.named) {
    const isRequired = required.includes(key);
    // A value that must be given whenever its holder is cannot fall back on a default.
    if (
      plan.ifAbsent === 'make' ||
      (plan.ifAbsent === 'demand' && (!isRequired || plan.shapes.some((shape) => shape.contents)))
    ) {
      holdsRule = true;
    }
    if (isRequired && !plan.isShown && plan.shapes.length > 0) plan.ifAbsent = 'make';
    if (plan.isShown && (plan.ifAbsent === 'demand' || (isRequired && plan.ifAbsent !== 'make')))
      contents.required.push(key);
  }
  if (holdsRule) contents.ifAbsent = contents.required.length > 0 ? 'demand' : 'make';
  contents.isBare =
    contents.named.size > 0 && !contents.rest && ![...contents.named.values()].some(({ isShown }) => isShown);
}
