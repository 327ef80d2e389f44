import { isDeepStrictEqual } from 'node:util';
import { type Document, isMap, isNode, isScalar, isSeq, type Node, type Pair, type YAMLMap, type YAMLSeq } from 'yaml';
import { parseYaml } from '../../platform/hermes/config.ts';

const NAME = 'sharelet';
type List = 'enabled' | 'disabled';
type Splice = [from: number, to: number, text: string];

/**
 * Adds our name to `plugins.enabled` or `plugins.disabled`, or takes it out, and leaves every other byte alone.
 * Printing the parsed file again would not: it changes indentation, quotes and line breaks.
 */
export function withListing(source: string, file: string, list: List, isListed: boolean): string {
  const document = parseYaml(source, file);
  const config = document.toJS() ?? {};
  const names: unknown = config.plugins?.[list] ?? [];
  if (![config, config.plugins ?? {}].every((value) => value.constructor === Object) || !Array.isArray(names)) {
    throw new Error(`In ${file}, plugins.${list} must be a list, such as [${NAME}].`);
  }
  if (names.includes(NAME) === isListed) return source;

  const newline = source.includes('\r\n') ? '\r\n' : '\n';
  const splices = isListed ? [adding(source, document, list)] : removing(source, document, list);
  const edited = splices.reduceRight(
    (text, [from, to, added]) => text.slice(0, from) + added.replaceAll('\n', newline) + text.slice(to),
    source,
  );
  const wanted = isListed ? [...names, NAME] : names.filter((name) => name !== NAME);
  if (means(edited, file, { ...config, plugins: { ...config.plugins, [list]: wanted } })) return edited;
  const change = isListed ? `Add ${NAME} to` : `Remove ${NAME} from`;
  throw new Error(`${file} is laid out in a way that cannot be edited safely. ${change} plugins.${list} by hand.`);
}

function means(source: string, file: string, expected: object): boolean {
  try {
    return isDeepStrictEqual(parseYaml(source, file).toJS(), expected);
  } catch {
    return false;
  }
}

function adding(source: string, { contents }: Document.Parsed, list: List): Splice {
  const entry = `${list}: [${NAME}]`;
  const plugins = pairIn(contents, 'plugins');
  if (!plugins) {
    if (isMap(contents) && contents.flow) return intoMap(source, contents, `"plugins": {"${list}": ["${NAME}"]}`);
    const end = isMap(contents) ? (/^\.\.\.\s*$/m.exec(source)?.index ?? source.length) : source.length;
    return [end, end, `${/(^\uFEFF?|\n)$/.test(source.slice(0, end)) ? '' : '\n'}plugins:\n  ${entry}\n`];
  }
  if (!isMap(plugins.value)) return inPlaceOfNull(plugins, `{${entry}}`);
  const names = pairIn(plugins.value, list);
  if (!names) return intoMap(source, plugins.value, entry);
  if (!isSeq(names.value)) return inPlaceOfNull(names, `[${NAME}]`);
  const last = names.value.items.at(-1);
  const [start] = rangeOf(names.value);
  if (!last) return [start + 1, start + 1, NAME];
  const [, end] = rangeOf(last);
  if (names.value.flow) return [end, end, `, ${NAME}`];
  const lineEnd = endOfLine(source, end);
  return [lineEnd, lineEnd, `\n${indentAt(source, start)}- ${NAME}`];
}

function removing(source: string, { contents }: Document.Parsed, list: List): Splice[] {
  const pair = pairIn(pairIn(contents, 'plugins')?.value, list);
  if (!pair || !isSeq(pair.value)) return [];
  const { items, flow } = pair.value as YAMLSeq;
  const splices = items.flatMap((item, index): Splice[] => {
    if (!isScalar(item) || item.value !== NAME) return [];
    const [start, end] = rangeOf(item);
    if (!flow) return [[source.slice(0, start).search(/\r?\n[^\n]*$/), endOfLine(source, end), '']];
    if (index > 0) return [[rangeOf(items[index - 1])[1], end, '']];
    return [[start, end + (/^\s*, */.exec(source.slice(end))?.[0].length ?? 0), '']];
  });
  const afterKey = source.indexOf(':', rangeOf(pair.key)[1]) + 1;
  return flow || splices.length < items.length ? splices : [[afterKey, afterKey, ' []'], ...splices];
}

function pairIn(map: unknown, key: string): Pair | undefined {
  return isMap(map) ? map.items.findLast((pair) => isScalar(pair.key) && pair.key.value === key) : undefined;
}

function intoMap(source: string, map: YAMLMap, entry: string): Splice {
  const [start] = rangeOf(map);
  if (map.flow) return [start + 1, start + 1, map.items.length > 0 ? `${entry}, ` : entry];
  return [start, start, `${entry}\n${indentAt(source, start)}`];
}

function inPlaceOfNull({ key, value }: Pair, text: string): Splice {
  const [start, end] = rangeOf(value);
  const afterColon = rangeOf(key)[1] + 1;
  return start < end ? [start, end, text] : [afterColon, afterColon, ` ${text}`];
}

function rangeOf(node: unknown): NonNullable<Node['range']> {
  return (isNode(node) && node.range) || [0, 0, 0];
}

function indentAt(source: string, at: number): string {
  return ' '.repeat(at - source.lastIndexOf('\n', at - 1) - 1);
}

function endOfLine(source: string, at: number): number {
  return at + source.slice(at).search(/\r?\n|$/);
}
