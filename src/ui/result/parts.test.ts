import { expect, test } from 'vitest';
import { parseExact } from '../../platform/contract/exact-numbers.ts';
import { fileNameFor } from './download.ts';
import { looksLikeMarkdown } from './markdown-signs.ts';
import { partsOf, textToCopy } from './parts.ts';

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

test('a long number hides its copy only if that has no digit to add', () => {
  const exact = parseExact('{"id": 1234567890123456789}');
  expect(saying('{"id": 1234567890123456789}', exact)).toHaveLength(1);
  expect(saying('1234567890123456789', exact)).toHaveLength(1);
  expect(saying('{"id": 1234567890123456789}', { id: 1234567890123456800 })).toHaveLength(1);
  expect(saying('{"id": 1234567890123456788}', exact)).toHaveLength(2);
  expect(saying('{"id": 1234567890123456800}', exact)).toHaveLength(2);
});

test.each([
  [['One', 'Two'], undefined, 'One\n\nTwo'],
  [['2 minutes', '{"seconds":120}'], { seconds: 120 }, '2 minutes'],
  [['Found:', '[1.50]'], undefined, 'Found:\n\n[1.50]'],
  [['{"a": 1}'], { a: 1 }, '{"a": 1}'],
  [['{"result": "Hello"}'], undefined, 'Hello'],
  [[], parseExact('{"id":1234567890123456789}'), '{\n  "id": 1234567890123456789\n}'],
  [[], undefined, undefined],
])('Copy on %j gives what the tool said', (texts, structuredContent, copied) => {
  const result = { content: texts.map((text) => ({ type: 'text', text })), structuredContent };
  expect(textToCopy(partsOf(result), result)?.()).toBe(copied);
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
