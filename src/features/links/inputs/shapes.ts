import { normalHost } from '../../../platform/contract/hosts.ts';
import type { Json, JsonSchema } from '../../../platform/contract/json.ts';
import { merge, resolve, sameJson, textOf, typesOf, valuesOf } from '../../../platform/contract/schema/index.ts';
import { uploadKeyword } from '../../../platform/contract/tool-data.ts';
import type { InputAccess } from '../contract/inputs.ts';
import { namesFolder, pdfUploadsFormat, uploadTermsOf } from './file-inputs.ts';
import type { Shape } from './plan.ts';
import { isFreeText } from './sensitivity.ts';
import { pickKeywords } from './subschemas.ts';
import type { InputNode } from './tree.ts';

/** A guest's schema is made of these alone, so no `$id`, comment or vendor keyword can name the server. */
const constraints =
  /^(type|enum|enumNames|const|format|pattern|(min|max)(imum|Length|Items)|exclusiveM(in|ax)imum|multipleOf|uniqueItems|content(MediaType|Encoding)|writeOnly)$/;

export function notesOf(schema: JsonSchema): JsonSchema {
  return pickKeywords(schema, /^(title|description|default|examples)$/);
}

/** A variant as it is, less its members. */
export function plainShape(variant: JsonSchema, root: JsonSchema): Shape {
  const schema = pickKeywords(variant, constraints);
  const [type] = typesOf(variant);
  if (type && !valuesOf(variant)) schema.type = type;
  if (textOf(schema.format)?.startsWith('sharelet-')) delete schema.format;
  if (type === 'object' && !variant.properties) {
    Object.assign(schema, pickKeywords(variant, /^(min|max)Properties$/));
    if (variant.propertyNames) schema.propertyNames = pickKeywords(resolve(variant.propertyNames, root), constraints);
  }
  return { notes: pickKeywords(variant, /^(title|description)$/), schema };
}

export function isNumeric(variant: JsonSchema): boolean {
  return typesOf(variant).some((type) => type === 'number' || type === 'integer');
}

/** A variant without members, under a rule that narrows it. Nothing if the rule leaves no room for the variant. */
export function narrowShape(
  shape: Shape,
  variant: JsonSchema,
  node: InputNode,
  access: InputAccess,
): Shape | undefined {
  if (access.kind === 'range') return isNumeric(variant) ? withinRange(shape, access) : undefined;
  if (!isFreeText(variant)) return undefined;
  switch (access.kind) {
    case 'folder':
      return { notes: {}, schema: { type: 'string' }, guard: access };
    case 'hosts': {
      const hosts = access.hosts.flatMap((host) => normalHost(host) ?? []);
      const isBareHost =
        /hostname|^ipv/.test(textOf(variant.format) ?? '') ||
        (/\b(host|hostname|domain|ip|ip address)$/.test(node.clues.name) && !/\burl/i.test(node.clues.description));
      // The address is parsed as a browser would, which takes more than `format: uri` does.
      const schema = { ...pickKeywords(shape.schema, /^(min|max)Length$/), type: 'string' };
      return { notes: shape.notes, schema, guard: { kind: 'hosts', hosts, isBareHost } };
    }
    case 'upload': {
      const delivery = node.sensitivity === 'path' ? 'path' : (node.encoding ?? 'path');
      const terms = uploadTermsOf(variant, delivery, access);
      const asJsonList = variant.format === pdfUploadsFormat;
      const file = { type: 'string', [uploadKeyword]: terms };
      const schema: JsonSchema = asJsonList ? { type: 'array', items: file, minItems: 1 } : file;
      return { notes: {}, schema, guard: { kind: 'upload', terms, delivery, asJsonList } };
    }
    default:
      return undefined;
  }
}

/** Whether a guest who leaves the input out could get a value that the rule does not allow. */
export function defaultEscapes(node: InputNode, usual: Json | undefined, access: InputAccess | undefined): boolean {
  switch (access?.kind) {
    case 'choices':
    case 'range':
      return !defaultFits(usual, access);
    case 'folder':
      return Boolean(usual) || node.variants.some((variant) => namesFolder(variant, node.clues));
    case 'hosts':
      return Boolean(usual);
    default:
      return false;
  }
}

export function defaultFits(usual: Json | undefined, access: InputAccess | undefined): boolean {
  if (access?.kind === 'choices') return access.values.some((value) => sameJson(value, usual));
  return access?.kind === 'range' && typeof usual === 'number' && isWithin(usual, access);
}

type Range = Extract<InputAccess, { kind: 'range' }>;

function isWithin(value: number, { min = -Infinity, max = Infinity }: Range): boolean {
  return value >= min && value <= max;
}

function withinRange({ notes, schema }: Shape, range: Range): Shape | undefined {
  const values = valuesOf(schema)?.filter((value) => typeof value === 'number' && isWithin(value, range));
  if (values) return values.length > 0 ? { notes, schema: { enum: values } } : undefined;
  const { min, max } = range;
  const narrowed = merge(schema, {
    ...(min !== undefined && { minimum: min }),
    ...(max !== undefined && { maximum: max }),
  });
  const [least, most] = [Number(narrowed.minimum), Number(narrowed.maximum)];
  const isEmpty =
    (schema.type === 'integer' ? Math.ceil(least) : least) > most ||
    least >= Number(narrowed.exclusiveMaximum) ||
    most <= Number(narrowed.exclusiveMinimum);
  return isEmpty ? undefined : { notes, schema: narrowed };
}
