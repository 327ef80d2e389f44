import { readFileSync, statSync } from 'node:fs';
import { extname } from 'node:path';
import { type ParseError, parse as parseJsonc, printParseErrorCode } from 'jsonc-parser';
import { parse as parseToml, TomlError } from 'smol-toml';
import { isScalar, parseDocument, visit } from 'yaml';
import { isJsonObject, type JsonObject } from '../../../platform/contract/json.ts';
import { decodeUtf8 } from '../../../platform/contract/utf8.ts';
import { serverLimits } from '../contract/servers.ts';

export type Format = 'JSON' | 'TOML' | 'YAML';

export function formatOf(file: string): Format {
  const extension = extname(file).toLowerCase();
  if (extension === '.toml') return 'TOML';
  return extension === '.yaml' || extension === '.yml' ? 'YAML' : 'JSON';
}

/** A config file's text. Throws, in words for the owner, if it is missing, too large or not UTF-8. */
export function readText(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) throw new Error(`${file} does not exist.`);
  if (!stats.isFile()) throw new Error(`${file} is not a file.`);
  if (stats.size > serverLimits.configBytes) {
    throw new Error(`${file} is larger than ${serverLimits.configBytes / 1024 / 1024} MiB.`);
  }
  const text = decodeUtf8(readFileSync(file));
  if (text === undefined) throw new Error(`${file} is not UTF-8 text. Save it as UTF-8.`);
  return text;
}

/** A fault is named by its line and never quoted, since the line may hold a credential. */
export function parseConfig(file: string): JsonObject {
  const format = formatOf(file);
  const text = readText(file);
  function fail(line: number | undefined, cause: string): never {
    const words = cause.replace(/([a-z])([A-Z])|_/g, '$1 $2').toLowerCase();
    throw new Error(`${file} is not valid ${format}: ${words} on line ${line ?? 1}.`);
  }
  const data = { JSON: fromJson, TOML: fromToml, YAML: fromYaml }[format](text, fail) ?? {};
  if (!isJsonObject(data)) throw new Error(`${file} does not hold a set of named settings.`);
  return data;
}

type Fail = (line: number | undefined, cause: string) => never;

function fromJson(text: string, fail: Fail): unknown {
  const errors: ParseError[] = [];
  const data = parseJsonc(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  return first ? fail(text.slice(0, first.offset).split('\n').length, printParseErrorCode(first.error)) : data;
}

function fromToml(text: string, fail: Fail): unknown {
  try {
    return parseToml(text, { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    return fail(error.line, /^Invalid TOML document: (.*)/.exec(error.message)?.[1] ?? 'a fault');
  }
}

function fromYaml(text: string, fail: Fail): unknown {
  const document = parseDocument(text, { merge: true });
  const [first] = document.errors;
  if (first) fail(first.linePos?.[0].line, first.code);
  // An argument such as 3.10 or 007 must reach the server as it was written.
  visit(document, (_key, node) => {
    if (isScalar(node) && typeof node.value === 'number') node.value = node.source;
  });
  return document.toJS();
}
