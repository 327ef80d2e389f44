import { expect, test } from 'vitest';
import { fileNameFor } from './download.ts';
import { looksLikeMarkdown } from './markdown-signs.ts';
import { partsOf } from './parts.ts';

const saying = (text, structuredContent) => partsOf({ content: [{ type: 'text', text }], structuredContent });

test.each([
  ['{"a": [1]}', { a: [1] }],
  ['[1, 2]', { result: [1, 2] }],
  ['42', { result: 42 }],
  ['Hello', { content: [{ type: 'text', text: 'Hello' }] }],
])('structured content that repeats %s is shown once', (text, structured) => {
  expect(saying(text, structured)).toHaveLength(1);
});

test('structured content that says more is shown too', () => {
  expect(saying('Clean', { text: 'Clean', removed: 3 })).toEqual([
    { kind: 'text', text: 'Clean' },
    { kind: 'data', data: { removed: 3 } },
  ]);
});

test.each(['[draft] notes', '{"a": 1, "a": 2}'])('%s stays text', (text) => {
  expect(saying(text)).toEqual([{ kind: 'text', text }]);
});

test('a key named __proto__ is a key like any other', () => {
  expect(Object.keys(saying('{"__proto__": {"a": 1}, "b": 2}')[0].data)).toEqual(['__proto__', 'b']);
});

test.each([
  ['## Title', true],
  ['A **bold** claim', true],
  ['| a | b |\n|---|---|', true],
  ['2**10 and 3**4', false],
  ['src/**/test/**', false],
  ['# a comment\nimport os', false],
  ['snake_case_name * 2', false],
])('%j is Markdown: %s', (text, expected) => {
  expect(looksLikeMarkdown(text)).toBe(expected);
});

test.each([
  ['demo://a/My%20report.pdf?x=1', '', 'My report.pdf'],
  ['image', 'image/svg+xml', 'image.svg'],
  ['demo://notes/1', 'text/plain; charset=utf-8', '1.txt'],
  ['', '', 'result.bin'],
])('a file from %j of type %j is named %s', (uri, type, name) => {
  expect(fileNameFor(uri, type)).toBe(name);
});
