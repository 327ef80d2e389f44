import type { Json, JsonObject } from '../../../platform/contract/json.ts';
import { objectOf, requiredOf, resolve, textOf, typesOf, valuesOf } from '../../../platform/contract/schema/index.ts';
import { language, messages } from '../../i18n.ts';
import type form from '../../locales/en/form.json';
import type { Field } from '../model/field.ts';
import { hasProperties, type Option, type Shape } from '../model/shapes.ts';

export const t = messages<typeof form>('form');
type Key = keyof typeof form;

/** Nothing if the catalog has no such message. */
function tryMessage(key: string, values?: JsonObject): string | undefined {
  const text = t(key as Key, values as Record<string, string>);
  return text === key ? undefined : text;
}

/** `maxResults`, `max_results` and `MAX-RESULTS` all become "Max results". */
export function humanise(key: string): string {
  const words = (/\p{Ll}/u.test(key) ? key : key.replace(/.*[_-].*/, (all) => all.toLowerCase()))
    .replace(/(\p{Ll}|\d)(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, '$1$3 $2$4')
    .replace(/[\s_-]+/g, ' ')
    .replace(/\p{Lu}\p{Ll}+/gu, (word) => word.toLowerCase())
    .replace(/\b(id|ur[li]|api|pdf|sql|json|html|css|csv|xml|https?|tls|ui|ai|uu?id|ip)(?=s?\b)/g, (short) =>
      short.toUpperCase(),
    )
    .trim();
  return words.replace(/^./u, (first) => first.toUpperCase()) || key;
}

export function labelOf({ schema, key }: Field): string {
  return textOf(schema.title) || humanise(key) || t('value');
}

export function valueText(value: Json): string {
  if (typeof value === 'boolean') return t(value ? 'yes' : 'no');
  if (value === '') return t('empty');
  if (Array.isArray(value)) return value.map(valueText).join(', ') || t('empty');
  if (typeof value !== 'object' || !value) return `${value}`;
  const members = Object.entries(value).map(([key, member]) => `${humanise(key)}: ${valueText(member)}`);
  return members.join(', ') || t('empty');
}

export function optionText({ title, value }: Option): string {
  return title ?? valueText(value);
}

/** An object is named by its discriminator, or by what sets it apart from the other objects. */
function groupName({ schema }: Shape, field: Field): string | undefined {
  const others = field.shapes.filter((other) => other.schema !== schema && hasProperties(other.schema));
  if (!hasProperties(schema)) return t('kind.map');
  const properties = objectOf(schema.properties);
  const tags = Object.values(properties).map((member) => valuesOf(resolve(member, field.context.root)));
  const tag = tags.find((values) => values?.length === 1 && typeof values[0] === 'string')?.[0];
  if (tag) return humanise(`${tag}`);
  const needed = requiredOf(schema).filter((key) => !others.every((other) => requiredOf(other.schema).includes(key)));
  const own = Object.keys(properties).filter(
    (key) => !others.every((other) => Object.hasOwn(objectOf(other.schema.properties), key)),
  );
  return (needed.length > 0 ? needed : own).slice(0, 3).map(humanise).join(', ');
}

export function variantNames(field: Field): string[] {
  const names = field.shapes.map((shape) => {
    const { kind, schema, options } = shape;
    if (kind === 'choice') {
      const listed = options?.map(optionText).join(' / ') ?? '';
      return listed.length < 25 ? listed : t('kind.choice');
    }
    return (
      (!shape.spare && textOf(schema.title)) ||
      (kind === 'group' ? groupName(shape, field) : tryMessage(`kind.${schema.format ?? typesOf(schema)[0]}`)) ||
      t(`kind.${kind}`)
    );
  });
  return names.map((name, index) => (names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} ${index + 1}`));
}

function figure(limit: number): string {
  return limit.toLocaleString(language.value, { maximumFractionDigits: 20, useGrouping: Math.abs(limit) > 9999 });
}

/** The default and the bounds. Bounds that only mark the edge of a number type say nothing to a person. */
export function hintsOf(field: Field): string[] {
  const { kind, schema = {} } = field.shape ?? {};
  const preset = field.schema.default ?? '';
  const hints =
    preset !== '' && !field.required && kind !== 'choice' ? [t('default', { value: valueText(preset) })] : [];
  const bounds = ['minimum', 'exclusiveMinimum', 'maximum', 'exclusiveMaximum', 'minItems', 'maxItems'].filter(
    (keyword) => {
      const limit = schema[keyword];
      const applies = keyword.endsWith('Items')
        ? typesOf(schema)[0] === 'array' && Number(limit) > 1
        : kind === 'number';
      return applies && typeof limit === 'number' && Math.abs(limit) < 2 ** 31 - 1;
    },
  );
  if (bounds.join() === 'minimum,maximum')
    return [...hints, t('range', { min: figure(schema.minimum as number), max: figure(schema.maximum as number) })];
  return [
    ...hints,
    ...bounds.map((keyword) =>
      t(`hint.${keyword.replace('Items', 'imum')}` as Key, { limit: figure(schema[keyword] as number) }),
    ),
  ];
}

export function errorText(error: { keyword: string; params?: JsonObject; message?: string }, field?: Field): string {
  const { keyword, params = {}, message } = error;
  const { limit = params.multipleOf, hosts, format } = params;
  const values = {
    ...params,
    count: Number(limit),
    limit: typeof limit === 'number' ? figure(limit) : '',
    hosts: [hosts].flat().join(', '),
  };
  const needsLimit = /^(min|max|exclusive|multipleOf)/.test(keyword) && typeof limit !== 'number';
  const detail = keyword === 'format' ? format : keyword === 'type' ? params.type : field?.shape?.kind;
  const general = keyword
    .replace(/^dependen.*/, 'required')
    .replace('Properties', 'Items')
    .replace('const', 'enum');
  const worded = tryMessage(`error.${general}.${detail}`, values) ?? tryMessage(`error.${general}`, values);
  return (!needsLimit && worded) || message || t('error.type');
}
