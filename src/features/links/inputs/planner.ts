import { childPointer, type Json, type JsonSchema } from '../../../platform/contract/json.ts';
import { isNull, requiredOf, resolve, variantsOf } from '../../../platform/contract/schema/index.ts';
import type { InputAccess, InputRules, Sensitivity } from '../contract/inputs.ts';
import { namesFolder } from './file-inputs.ts';
import { ANY, containerOf, membersOf, signatureOf } from './members.ts';
import type { Contents, Obstacle, Plan, Shape } from './plan.ts';
import { ifAbsentOf, settlePresence } from './presence.ts';
import { RuleScope } from './rule-scope.ts';
import { isFreeText } from './sensitivity.ts';
import { defaultEscapes, narrowShape, notesOf, plainShape } from './shapes.ts';
import type { ToolSchema } from './tool-schema.ts';
import type { InputNode } from './tree.ts';

const MAX_CONTAINERS = 20_000;
const misfit = 'has no value that the tool and the rules both allow';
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
  scope: RuleScope;
  /** Set for an item of a list or map, which takes its holder's access unless it has its own. */
  holder?: { access: InputAccess | undefined };
}

/** The rules must have been checked against the tool's inputs. */
export function planInputs(tool: ToolSchema, rules: InputRules): Plan {
  /** Equal containers under equal rules share a plan, which also ends a recursion. */
  const planned = new Map<string, Contents>();

  function planOf(source: Json, place: Place): Plan {
    const { node } = place;
    const { rule } = place.scope;
    const access = accessOf(rule.access ?? place.holder?.access, node.usualAccess);
    const variants = variantsOf(source, tool.root);
    const notes = notesOf(resolve(source, tool.root));
    const takes = (value: Json): boolean => tool.errorsIn(source, value).length === 0;

    if (variants.length === 0)
      return blocked('unsupported_schema', 'allows no value, or refers to a missing definition');
    if (access?.kind === 'omitted') return blocked('invalid_rule', 'is required, so it cannot be left out');
    if (access?.kind === 'fixed') {
      return takes(access.value) ? hidden({ supply: access, ifAbsent: 'make' }) : blocked('invalid_rule', misfit);
    }
    if (access?.kind === 'download') {
      const isFolder = variants.some((variant) => namesFolder(variant, node.clues));
      return hidden({ supply: { ...access, isFolder }, ifAbsent: 'make' });
    }
    if (!access && node.textSensitivity && variants.some(isFreeText)) {
      return blocked('choice_needed', needsChoice(node.textSensitivity));
    }

    const all =
      access?.kind === 'choices'
        ? shapesOfChoices(access.values.filter(takes))
        : variants.flatMap((variant) => shapeOf(variant, access, place) ?? []);
    const obstacles = all.flatMap(({ contents }) => contents?.obstacles ?? []);
    const usable = all.filter(({ contents }) => !contents?.obstacles.length);
    // A guest may not step round a fixed value by another variant, though a list may mix its kinds of item.
    const pinned = place.holder ? [] : all.filter(({ contents, repeats }) => contents?.holdsFixed && !repeats);
    const offered = usable.filter((shape) => pinned.length === 0 || pinned.includes(shape));
    const real = offered.filter(({ schema }) => !isNull(schema));
    if (real.length === 0 && obstacles.length > 0) return hidden({ obstacles });
    if (offered.length === 0) return blocked('invalid_rule', misfit);

    const ifAbsent = defaultEscapes(node, notes.default, access) ? 'demand' : ifAbsentOf(real);
    return {
      notes,
      rule: { ...rule, access },
      // `null` is one more way to leave an input out.
      shapes: ifAbsent === 'nothing' || real.length === 0 ? offered : real,
      variants: all,
      isShown: real.length === 0 || real.some(({ contents }) => !contents?.isBare),
      ifAbsent,
      isGuarded: (access !== undefined && access.kind !== 'open') || obstacles.length > 0,
      obstacles: [],
    };
  }

  function shapeOf(variant: JsonSchema, access: InputAccess | undefined, place: Place): Shape | undefined {
    const shape = plainShape(variant, tool.root);
    if (!containerOf(variant)) {
      return access && access.kind !== 'open' ? narrowShape(shape, variant, place.node, access) : shape;
    }
    const signature = signatureOf(variant);
    const contents = contentsOf(variant, access, place.node, place.scope.inside(signature));
    return { ...shape, contents, repeats: place.scope.onlyRepeats(signature) };
  }

  function contentsOf(
    variant: JsonSchema,
    access: InputAccess | undefined,
    node: InputNode,
    scope: RuleScope,
  ): Contents {
    const { named, rest } = membersOf(variant);
    const container = containerOf(variant) as Contents['container'];
    const isRoot = node === tool.tree;
    // Only items and the values of a map take anything from their holder.
    const ofHolder = rest === undefined && container === 'object' ? null : [node.id, access];
    const sensitivities = [...named.keys()].map((key) => node.children.get(key)?.sensitivity);
    const identity = JSON.stringify([signatureOf(variant), ofHolder, sensitivities, scope.identity]);
    const known = planned.get(identity);
    if (known) return known;
    if (planned.size >= MAX_CONTAINERS) throw new Error(`it has more than ${MAX_CONTAINERS} groups of inputs`);
    const contents: Contents = { container, named: new Map(), required: [], ifAbsent: 'nothing', obstacles: [] };
    planned.set(identity, contents);

    function planMember(key: string, source: Json, isRequired: boolean): Plan {
      const isItem = key === ANY || container === 'array';
      const within = isItem ? scope.member(key, ANY) : scope.member(key);
      const plan = planOf(source, {
        node: node.children.get(key) as InputNode,
        scope: within,
        ...(isItem && { holder: { access } }),
      });
      // An optional input that cannot be offered is left out, unless that would void one of the owner's rules.
      if (isRequired || within.isUsedWithin || plan.obstacles.some(({ says }) => says === misfit)) {
        contents.obstacles.push(
          ...plan.obstacles.map((each) => ({ ...each, pointer: childPointer('', key) + each.pointer })),
        );
      }
      return plan;
    }

    const required = container === 'array' ? [...named.keys()] : requiredOf(variant);
    for (const [key, source] of named) contents.named.set(key, planMember(key, source, required.includes(key)));

    const isOpened = access?.kind === 'open' || scope.member(ANY).rule.access !== undefined;
    const isClosed = container === 'object' && (node.hasExtras ? !isOpened : isRoot);
    if (rest !== undefined && !isClosed) {
      const plan = planMember(ANY, rest, named.size === 0);
      // An item with nothing to fill in is still shown, as the guest chooses how many there are.
      if (plan.shapes.length > 0 || named.size === 0) contents.rest = { ...plan, isShown: true };
    } else if (rest !== undefined && named.size === 0 && !isRoot) {
      contents.obstacles.push({ pointer: '', code: 'choice_needed', says: needsChoice('extra') });
    }
    if (container === 'object') settlePresence(contents, required);
    return contents;
  }

  return planOf(tool.root, { node: tool.tree, scope: new RuleScope(rules) });
}

function hidden(plan: Partial<Plan>): Plan {
  return {
    notes: {},
    shapes: [],
    variants: [],
    isShown: false,
    ifAbsent: 'nothing',
    isGuarded: true,
    obstacles: [],
    ...plan,
  };
}

function blocked(code: Obstacle['code'], says: string): Plan {
  return hidden({ obstacles: [{ pointer: '', code, says }] });
}

function needsChoice(sensitivity: Sensitivity): string {
  return `${dangers[sensitivity]} and is required, so choose what guests may give`;
}

function shapesOfChoices(values: Json[]): Shape[] {
  return values.length > 0 ? [{ notes: {}, schema: { enum: values } }] : [];
}

/** An owner who only resizes an upload keeps the kinds of file that the tool asks for. */
function accessOf(chosen: InputAccess | undefined, usual: InputAccess | undefined): InputAccess | undefined {
  if (chosen?.kind === 'upload' && usual?.kind === 'upload')
    return { ...chosen, accept: chosen.accept ?? usual.accept };
  return chosen ?? usual;
}
