import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseDotenv } from 'dotenv';
import { isScalar, parseDocument, visit } from 'yaml';
import { holdsCredential } from '../vault/credential-names.ts';
import { configFile } from './config.ts';
import { followFiles } from './follow-files.ts';
import type { HermesCredential } from './types.ts';

const textOf = (file: string): string => (existsSync(file) ? readFileSync(file, 'utf8') : '');

/** The entries of a profile's `.env` and `config.yaml` that are named like credentials. */
export function followCredentials(home: string): () => HermesCredential[] {
  const [dotenv, config] = [join(home, '.env'), configFile(home)];
  return followFiles([dotenv, config], () => {
    const entries = Object.entries(parseDotenv(textOf(dotenv)));
    // A file with a slip in it still holds its keys, so its errors are passed over.
    visit(parseDocument(textOf(config), { uniqueKeys: false }), {
      Pair(_place, { key, value }) {
        if (isScalar(key) && isScalar(value) && typeof value.value === 'string') entries.push([`${key}`, value.value]);
      },
    });
    return entries
      .filter(([name, value]) => holdsCredential(name) && !/\$\{|\{\{/.test(value))
      .map(([name, value]) => ({ name, value: value.replace(/^(Bearer|Basic) +/i, '') }));
  });
}
