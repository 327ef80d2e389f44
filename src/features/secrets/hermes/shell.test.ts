import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { withExpansions } from './shell.ts';

const KEY = `it's "a"  $HOME; *`;

test.each([
  `sh -c 'printf %s {{secret:KEY}}'`,
  `sh -c 'printf %s $KEY'`,
  `true && /bin/sh -e -c 'printf %s "{{secret:KEY}}"' | cat`,
  `bash -c "printf %s {{secret:KEY}}"`,
  `bash -c "printf %s '{{secret:KEY}}'"`,
  `format=%s; bash -ec "printf $format '$KEY'"`,
  `bash -c "printf %s $KEY"`,
])('an inner shell expands the value itself: %s', (command) => {
  const env = { PATH: process.env.PATH, KEY };
  expect(
    execFileSync('bash', ['-c', withExpansions(command, ['KEY'])], {
      env,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'pipe'],
    }),
  ).toBe(KEY);
});

test('a shell that may not inherit the variable is given the value', () => {
  expect(withExpansions(`env -i sh -c 'echo {{secret:KEY}}'`, ['KEY'])).toContain(`'"\${KEY}"'`);
});
