import { isJsonObject, type Json, type JsonSchema } from '../../../platform/contract/json.ts';
import {
  isNull,
  itemsOf,
  objectOf,
  sameJson,
  textOf,
  typesOf,
  valuesOf,
  variantsOf,
} from '../../../platform/contract/schema/index.ts';
import { type UploadTerms, uploadKeyword } from '../../../platform/contract/tool-data.ts';

export interface Option {
  value: Json;
  title?: string;
}

/** One way to enter a value. */
export interface Shape {
  kind: 'text' | 'number' | 'json' | 'choice' | 'ticks' | 'files' | 'list' | 'group';
  schema: JsonSchema;
  options?: Option[];
  upload?: UploadTerms;
  /** Not a variant of the schema, but a second way to enter one. */
  spare?: boolean;
}

export const yesOrNo: Option[] = [{ value: true }, { value: false }];
const freeForm: JsonSchema[] = [{ type: 'string' }, { type: 'number' }, { type: 'boolean' }];

export function shapesOf(schema: Json, root: JsonSchema): { shapes: Shape[]; nullable: boolean } {
  const variants = variantsOf(schema, root);
  const shapes: Shape[] = [];
  const spares: Shape[] = [];
  for (const variant of variants.filter((each) => !isNull(each))) {
    if (typesOf(variant).length === 0 && !uploadOf(variant)) {
      shapes.push(...freeForm.map((each) => shapeOf(each, root)));
      spares.push({ kind: 'json', schema: {} });
      continue;
    }
    const shape = shapeOf(variant, root);
    const choice = shape.kind === 'choice' && shapes.find(({ kind }) => kind === 'choice');
    if (choice) choice.options = distinct([...(choice.options ?? []), ...(shape.options ?? [])], ({ value }) => value);
    else shapes.push(shape);
    if (shape.kind === 'ticks' && !variant.uniqueItems) spares.push({ kind: 'list', schema: variant, spare: true });
    if (shape.kind === 'group' && isFreeFormObject(variant, schema === root))
      spares.push({ kind: 'json', schema: { type: 'object' }, spare: true });
  }
  return {
    shapes: distinct(
      [...shapes, ...spares],
      ({ kind, schema: { description, ...rest } }) => ({ ...rest, kind }) as JsonSchema,
    ),
    nullable: variants.some((each) => isNull(each) || valuesOf(each)?.includes(null)),
  };
}

/** The schema of an object's undeclared properties, if the form should offer to add any. */
export function extrasOf(schema: JsonSchema, isRoot: boolean): Json | undefined {
  const declared = schema.additionalProperties ?? schema.unevaluatedProperties;
  const allowed = [...Object.values(objectOf(schema.patternProperties)), declared].filter(Boolean) as Json[];
  if (allowed.length > 0) return allowed.length === 1 ? allowed[0] : { anyOf: allowed };
  // `properties: {}` is how a tool says that it takes no input.
  const declaresNone = isRoot ? !schema.properties : !hasProperties(schema);
  return declaresNone && declared !== false ? true : undefined;
}

export function hasProperties(schema: JsonSchema): boolean {
  return Object.keys(objectOf(schema.properties)).length > 0;
}

function isFreeFormObject(schema: JsonSchema, isRoot: boolean): boolean {
  const extras = extrasOf(schema, isRoot);
  return !hasProperties(schema) && (extras === true || sameJson(extras, {}));
}

function shapeOf(schema: JsonSchema, root: JsonSchema): Shape {
  const [type] = typesOf(schema);
  const options = optionsOf(schema);
  if (options) return { kind: 'choice', schema, options };
  if (uploadOf(schema)) return { kind: 'files', schema, upload: uploadOf(schema) };
  if (type === 'object') return { kind: 'group', schema };
  if (type === 'number' || type === 'integer') return { kind: 'number', schema };
  if (type !== 'array') return { kind: 'text', schema };

  const { leading, rest } = itemsOf(schema);
  const [first, ...others] = leading.length === 0 ? variantsOf(rest, root) : [];
  if (first && others.length === 0 && uploadOf(first)) return { kind: 'files', schema, upload: uploadOf(first) };
  if (first && [first, ...others].every((item) => valuesOf(item)?.every((value) => value !== null))) {
    const ticks = [first, ...others].flatMap((item) => optionsOf(item) ?? []);
    return { kind: 'ticks', schema: { ...schema, uniqueItems: true }, options: ticks };
  }
  return { kind: 'list', schema };
}

function optionsOf(schema: JsonSchema): Option[] | undefined {
  const values = valuesOf(schema);
  if (!values) return typesOf(schema)[0] === 'boolean' ? yesOrNo : undefined;
  const titles = values.length === 1 ? [schema.title] : schema.enumNames;
  return values
    .map((value, index) => ({ value, title: Array.isArray(titles) ? textOf(titles[index]) : undefined }))
    .filter(({ value }) => value !== null);
}

function uploadOf(schema: JsonSchema): UploadTerms | undefined {
  const terms = schema[uploadKeyword];
  return isJsonObject(terms) ? (terms as UploadTerms) : undefined;
}

function distinct<Item>(items: Item[], identity: (item: Item) => Json): Item[] {
  return [...new Map(items.map((item) => [JSON.stringify(identity(item)), item])).values()];
}

/** Drafts are stored, so they never hold these. */
export function isSecret({ format, writeOnly }: JsonSchema): boolean {
  return format === 'password' || writeOnly === true;
}
