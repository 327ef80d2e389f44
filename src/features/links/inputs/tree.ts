import type { Json, JsonSchema } from '../../../platform/contract/json.ts';
import { requiredOf, resolve, textOf, typesOf, variantsOf } from '../../../platform/contract/schema/index.ts';
import type { Steps } from '../../../platform/system/slices.ts';
import type { InputAccess, Sensitivity } from '../contract/inputs.ts';
import { accessByFormat, declaredEncodingOf, describedEncodingOf } from './file-inputs.ts';
import { ANY, containerOf, membersOf } from './members.ts';
import { type Clues, isFreeText, NEXT_DESCRIPTION, sensitivityOf } from './sensitivity.ts';
import type { Delivery, ToolInputs } from './types.ts';
import { argumentNote, wordsOf } from './words.ts';

const MAX_NODES = 20_000;
const NODES_A_STEP = 50;
const MAX_CLUE_LENGTH = 1000;
const MAX_DOCSTRING_LENGTH = 10_000;

/**
 * One input, over all the variants that declare it: what is sensitive in one is guarded in all, since the tool
 * decides which variant a value is. A recursive schema gives a cycle.
 */
export interface InputNode {
  id: number;
  sources: Json[];
  variants: JsonSchema[];
  clues: Clues;
  sensitivity?: Sensitivity;
  /** The same, for the text that it takes. */
  textSensitivity?: Sensitivity;
  /** Whether it takes properties that are neither declared nor the typed values of a map. */
  hasExtras: boolean;
  /** Set if it takes a file's bytes as text. */
  encoding?: Delivery;
  /** The access that it has unless the owner says otherwise. */
  usualAccess?: InputAccess;
  children: Map<string, InputNode>;
  required: Set<string>;
}

/** Throws if the schema has too many inputs. */
export function* readTree(root: JsonSchema, tool: Omit<ToolInputs, 'inputSchema'>): Steps<InputNode> {
  const docstring = tool.description.slice(0, MAX_DOCSTRING_LENGTH);
  const aboutTool = `${wordsOf(tool.name)}. ${docstring.slice(0, MAX_CLUE_LENGTH)}`;
  const nodes = new Map<string, InputNode>();

  /** `given` is what the input's holder tells of it: a list's name and description are those of its items too. */
  function* nodeOf(sources: Json[], given: Clues, listAccess?: InputAccess): Steps<InputNode> {
    const isRoot = nodes.size === 0;
    const identity = JSON.stringify([sources, given.name, given.description, listAccess]);
    const known = nodes.get(identity);
    if (known) return known;
    if (nodes.size >= MAX_NODES) throw new Error(`it has more than ${MAX_NODES} inputs`);

    const variants = sources.flatMap((source) => variantsOf(source, root));
    const described = [...sources.map((source) => resolve(source, root)), ...variants];
    const own = isRoot ? [] : [...new Set(described.flatMap(({ description }) => textOf(description) ?? []))];
    const description = [given.description, ...own].filter(Boolean).join(NEXT_DESCRIPTION).slice(0, MAX_CLUE_LENGTH);
    const clues = { ...given, description };
    const node: InputNode = {
      id: nodes.size,
      sources,
      variants,
      clues,
      ...(listAccess ? { usualAccess: listAccess } : judge(variants, clues)),
      hasExtras: variants.some((variant) => takesExtras(variant, isRoot)),
      children: new Map(),
      required: new Set(variants.flatMap(requiredOf)),
    };
    node.sensitivity = node.textSensitivity ?? (node.hasExtras ? 'extra' : undefined);
    if (nodes.set(identity, node).size % NODES_A_STEP === 0) yield;

    const members = childSources(variants);
    for (const [key, schemas] of members) {
      const isItem = key === ANY || /^\d+$/.test(key);
      const name = wordsOf(key.slice(0, MAX_CLUE_LENGTH));
      const isInPatch = members.has('op') && members.has('value') && (key === 'path' || key === 'from');
      const note = isInPatch ? 'JSON Patch' : isRoot ? argumentNote(docstring, key) : '';
      // A list that holds itself would otherwise add to its own description without end.
      const ofItems = { ...clues, description: given.description || description };
      const ofProperty = { name, description: note, tool: aboutTool };
      node.children.set(key, yield* isItem ? nodeOf(schemas, ofItems, node.usualAccess) : nodeOf(schemas, ofProperty));
    }
    return node;
  }

  function takesExtras(variant: JsonSchema, isRoot: boolean): boolean {
    const { named, rest } = membersOf(variant);
    if (containerOf(variant) !== 'object' || rest === undefined) return false;
    // A bare `{type: 'object'}` is how a tool says that it takes no input.
    if (isRoot) return Boolean(variant.additionalProperties || variant.patternProperties);
    return named.size > 0 || variantsOf(rest, root).some((value) => typesOf(value).length === 0);
  }

  return yield* nodeOf([root], { name: '', description: '', tool: aboutTool });
}

function childSources(variants: JsonSchema[]): Map<string, Json[]> {
  const sources = new Map<string, Json[]>();
  for (const { named, rest } of variants.map(membersOf)) {
    for (const [key, schema] of rest === undefined ? named : [...named, [ANY, rest] as const]) {
      if (!sources.has(key)) sources.set(key, []);
      sources.get(key)?.push(schema);
    }
  }
  return sources;
}

function judge(variants: JsonSchema[], clues: Clues): Pick<InputNode, 'textSensitivity' | 'encoding' | 'usualAccess'> {
  const texts = variants.filter(isFreeText);
  const sensitivity = texts.map((variant) => sensitivityOf(variant, clues)).find(Boolean);
  const byFormat = variants.map(accessByFormat).find(Boolean);
  if (byFormat || texts.length === 0) return { usualAccess: byFormat };
  const declared = texts.map(declaredEncodingOf).find(Boolean);
  const encoding = declared ?? describedEncodingOf(clues);
  // A file's bytes name no place. Encoded code or a key is still code or a key.
  const namesPlace = sensitivity === 'path' || sensitivity === 'url';
  const mayBePlace = !declared && /\b(paths?|(?<!data[ :-]{1,2})ur[il]s?)\b/i.test(clues.description);
  const isFile = encoding && (!sensitivity || (namesPlace && !mayBePlace));
  return isFile ? { encoding, usualAccess: { kind: 'upload' } } : { encoding, textSensitivity: sensitivity };
}
