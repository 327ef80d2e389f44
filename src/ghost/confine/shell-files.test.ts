import { expect, test } from 'vitest';
import { withoutAssignedKeys } from './shell-files.ts';

test.each([
  ['export OPENAI_API_KEY=sk-1', 'export KEPT_OUT=1'],
  ['  GH_TOKEN="a b"; export GH_TOKEN', '  KEPT_OUT=1; export GH_TOKEN'],
  ["# export OLD_SECRET='a\nb' # unused", '# export KEPT_OUT=1 # unused'],
  ['export DB=postgres://app:pass@db/shop', 'export KEPT_OUT=1'],
  ['set -gx NPM_TOKEN abc', 'set -gx KEPT_OUT 1'],
])('%s loses its value', (line, cleaned) => {
  expect(withoutAssignedKeys(line, [])).toBe(cleaned);
});

test.each(['export EDITOR=vim', 'key=value', 'export GH_TOKEN=$(gh auth token)', '# KEYS are below', 'ALLOWED_KEY=1'])(
  '%s stays',
  (line) => expect(withoutAssignedKeys(line, ['ALLOWED_KEY'])).toBe(line),
);
