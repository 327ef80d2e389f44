import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Document, parseDocument } from 'yaml';
import { decodeUtf8 } from '../contract/utf8.ts';
import { exists } from '../system/exists.ts';

export const configFile = (home: string): string => join(home, 'config.yaml');

/** Hermes reads YAML 1.1, and lets the last of two equal keys win. */
export function parseYaml(source: string, file: string): Document.Parsed {
  // Hermes takes a lone carriage return as a line break, and this parser does not.
  if (/\r(?!\n)/.test(source)) throw new Error(`${file} has lines that end in CR alone. Save it with LF or CRLF.`);
  const document = parseDocument(source, { version: '1.1', uniqueKeys: false, keepSourceTokens: true });
  const [first] = document.errors;
  // The line may hold a credential, so it is never quoted.
  const cause = first?.code.toLowerCase().replaceAll('_', ' ');
  if (first) throw new Error(`${file} is not valid YAML: ${cause} on line ${first.linePos?.[0].line}.`);
  return document;
}

/** Empty if there is no such file. */
export function readConfigText(file: string): string {
  if (!exists(file)) return '';
  const text = decodeUtf8(readFileSync(file), { keepsMark: true });
  if (text === undefined) throw new Error(`${file} is not UTF-8 text. Save it as UTF-8.`);
  return text;
}
