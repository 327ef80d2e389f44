import { expect, test } from 'vitest';
import { withListing } from './config-edit.ts';

const enable = (text) => withListing(text, 'config.yaml', 'enabled', true);
const disable = (text) => withListing(text, 'config.yaml', 'enabled', false);

test.each([
  ['', 'plugins:\n  enabled: [sharelet]\n'],
  ['# Only this.', '# Only this.\nplugins:\n  enabled: [sharelet]\n'],
  ['a: 1\r\n', 'a: 1\r\nplugins:\r\n  enabled: [sharelet]\r\n'],
  ['---\na: 1\n...\n', '---\na: 1\nplugins:\n  enabled: [sharelet]\n...\n'],
  ['{"a": 1}', '{"plugins": {"enabled": ["sharelet"]}, "a": 1}'],
  ['plugins: # none\nb: 2', 'plugins: {enabled: [sharelet]} # none\nb: 2'],
  ['plugins: {}', 'plugins: {enabled: [sharelet]}'],
  ['plugins:\n    entries: {}\n', 'plugins:\n    enabled: [sharelet]\n    entries: {}\n'],
  ['plugins:\n  enabled: null\n', 'plugins:\n  enabled: [sharelet]\n'],
  ['plugins:\n  enabled:\n  - "sharelet"\n', 'plugins:\n  enabled:\n  - "sharelet"\n'],
])('%j becomes %j', (before, after) => expect(enable(before)).toBe(after));

test.each([
  ['plugins: {enabled: []}', 'plugins: {enabled: [sharelet]}'],
  ['plugins:\n  enabled: [a, b,]  # two', 'plugins:\n  enabled: [a, b, sharelet,]  # two'],
  [
    '\uFEFFplugins:\r\n  enabled:\r\n    - a # one\r\n',
    '\uFEFFplugins:\r\n  enabled:\r\n    - a # one\r\n    - sharelet\r\n',
  ],
  ['plugins:\n  enabled:\n  - a', 'plugins:\n  enabled:\n  - a\n  - sharelet'],
])('%j becomes %j, and back', (before, after) => expect([enable(before), disable(after)]).toEqual([after, before]));

test.each([
  ['plugins:\n  enabled:\n  - sharelet\nb: 2\n', 'plugins:\n  enabled: []\nb: 2\n'],
  ['plugins: {enabled: [sharelet, a]}', 'plugins: {enabled: [a]}'],
])('taking the name out of %j leaves %j', (before, after) => expect(disable(before)).toBe(after));

test.each([
  ['plugins:\n  enabled: weather\n', 'must be a list'],
  ['# Mine\rplugins:\r  enabled: [a]\r', 'CR alone'],
  ['plugins: [weather]\n', 'must be a list'],
  ['plugins:\n  enabled: &both [a]\nother: *both\n', 'by hand'],
])('%j is refused', (text, cause) => expect(() => enable(text)).toThrow(cause));
