import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from '@messageformat/parser';
import { describe, expect, test } from 'vitest';
import { languages } from '../../src/ui/languages.ts';
import { root } from '../support/service.ts';

const locales = join(root, 'src/web/locales');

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

function outlineOf(language, area) {
  return outline(JSON.parse(readFileSync(join(locales, language, area), 'utf8')));
}

test('an outline holds placeholders at any depth', () => {
  expect(outline({ a: '{n, plural, other {# by {kind, select, x {{name}} other {}}}}' })).toEqual({
    a: new Set(['n', 'kind', 'kind=x', 'kind=other', 'name']),
  });
});

test('there is a folder for each language on offer', () => {
  expect(readdirSync(locales).sort()).toEqual(Object.keys(languages).sort());
});

describe.each(Object.keys(languages).filter((language) => language !== 'en'))('%s', (language) => {
  const areas = readdirSync(join(locales, 'en'));

  test("has English's files", () => {
    expect(readdirSync(join(locales, language))).toEqual(areas);
  });

  test.each(areas)("%s has English's keys and placeholders", (area) => {
    expect(outlineOf(language, area)).toEqual(outlineOf('en', area));
  });
});
