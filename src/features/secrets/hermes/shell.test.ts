// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are shell commands
import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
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

const inBash = (command: string): string =>
  execFileSync('bash', ['-c', withExpansions(command, ['KEY'])], {
    env: { PATH: process.env.PATH, KEY },
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
  });

test.each([
  'printf %s @',
  'printf %s "@"',
  'printf %s $"@"',
  `: "it's" # it's\nprintf %s @`,
  'printf %s "$(printf %s @)"',
  'printf %s "$(case a in a) printf %s @;; esac)"',
  'printf %s "`printf %s @`"',
  'printf %s "`printf \'%s\\n\' @`"',
  'printf %s "${UNSET:-@}"',
  'printf %s ${UNSET:-@}',
  ': $((1 << 2))\nprintf %s @',
  'cat <(printf %s @)',
  'head -c -1 <<<@',
  'head -c -1 <<END\n@\nEND',
  'head -c -1 <<-END\n\t$(printf %s @)\n\tEND',
  `: <<'A' <<B\n'\nA\n"\nB\nprintf %s @`,
  `: <<END\n END\n'\nEND\nprintf %s @`,
  'list=(@); printf %s "${list[0]}"',
  'case @ in @) printf %s @;; esac',
  '[[ @ == @ ]] && printf %s @ 😀 | head -c -4',
  `if true; then sh -c 'printf %s @'; fi`,
])('bash gets the value as one word, however it is named: %j', (command) => {
  for (const reference of ['$KEY', '${KEY}', '{{secret:KEY}}', '{{ secret: KEY }}']) {
    expect(inBash(command.replaceAll('@', () => reference))).toBe(KEY);
  }
});

test('single quotes keep a variable as it is written, but not a reference', () => {
  expect(inBash(`printf %s '$KEY' \\$KEY '{{secret:KEY}}' $'\\'{{secret:KEY}}\\n'`)).toBe(`$KEY$KEY${KEY}'${KEY}\n`);
  expect(inBash(`cat <<'END'\n$KEY\nEND`)).toBe('$KEY\n');
});

test.each([
  [`echo '$KEY`, 'not valid bash'],
  ['echo $KEY ); (echo', 'not valid bash'],
  ['echo "$(if $KEY)"', 'not valid bash'],
  ['echo `echo \\`echo $KEY\\``', 'backticks'],
  [`cat <<'END'\n{{secret:KEY}}\nEND`, 'Nothing expands'],
])('%j is refused', (command, cause) => {
  expect(() => withExpansions(command, ['KEY'])).toThrow(cause);
});

test('bash agrees with the parser about quoting, however commands are nested', () => {
  const around = fc.constantFrom<(inner: string) => string>(
    (inner) => `printf %s "$(${inner}\n)"`,
    (inner) => `held=$(${inner}\n) && printf %s "$held"`,
    (inner) => `printf %s "\${UNSET:-$(${inner}\n)}"`,
    (inner) => `cat <(${inner}\n)`,
    (inner) => `case ')' in ')') ${inner}\n;; esac`,
    (inner) => `: "'" '"' \\' $'\\'' a#'b' # ' " (\n${inner}`,
    (inner) => `: <<'E${inner.length}'\n' " $(\nE${inner.length}\n${inner}`,
    (inner) => `f() { ${inner}\n}; ((1 << 1)) && f`,
  );
  const reference = fc.constantFrom('$KEY', '"$KEY"', "'{{secret:KEY}}'", "$'{{secret:KEY}}'", '"{{secret:KEY}}"');
  const property = fc.property(fc.array(around, { maxLength: 4 }), reference, (layers, word) => {
    expect(inBash(layers.reduce((inner, layer) => layer(inner), `printf %s ${word}`))).toBe(KEY);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});
