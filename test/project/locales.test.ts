import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parse } from '@messageformat/parser';
import { describe, expect, test } from 'vitest';
import { filesIn } from '../../build/files.ts';
import { languages } from '../../src/ui/languages.ts';
import { root } from '../support/service.ts';

const folders = filesIn('src', /\/locales$/).map((folder) => relative(root, folder));

/** The names that a message takes, and the cases that it selects between. Plural cases differ by language. */
function placeholdersIn(tokens) {
  return tokens.flatMap(({ type, arg, cases = [] }) => [
    ...(arg ? [arg] : []),
    ...(type === 'select' ? cases.map(({ key }) => `${arg}=${key}`) : []),
    ...cases.flatMap((choice) => placeholdersIn(choice.tokens)),
  ]);
}

function outline(messages) {
  return Object.fromEntries(
    Object.entries(messages).map(([key, message]) => [key, new Set(placeholdersIn(parse(message)))]),
  );
}

test('an outline holds placeholders at any depth', () => {
  expect(outline({ a: '{n, plural, other {# by {kind, select, x {{name}} other {}}}}' })).toEqual({
    a: new Set(['n', 'kind', 'kind=x', 'kind=other', 'name']),
  });
});

test('the shared messages are among those that are checked', () => {
  expect(folders).toContain('src/ui/locales');
});

describe.each(folders)('%s', (folder) => {
  const areasOf = (language) => readdirSync(join(root, folder, language));
  const outlineOf = (language, area) => outline(JSON.parse(readFileSync(join(root, folder, language, area), 'utf8')));

  test('has a folder for each language on offer', () => {
    expect(readdirSync(join(root, folder)).sort()).toEqual(Object.keys(languages).sort());
  });

  test.each(Object.keys(languages).filter((language) => language !== 'en'))(
    "%s has English's files, keys and placeholders",
    (language) => {
      expect(areasOf(language)).toEqual(areasOf('en'));
      for (const area of areasOf('en')) expect(outlineOf(language, area), area).toEqual(outlineOf('en', area));
    },
  );
});
