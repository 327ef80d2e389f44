import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { drawn } from '../../../../test/support/sample-secrets.ts';
import { markerFor } from '../contract/secrets.ts';
import { createMasker } from './masker.ts';

const marker = markerFor('KEY');
const printable = String.fromCharCode(...Array.from({ length: 94 }, (_, index) => 33 + index));
const passwords = Array.from({ length: 120 }, (_, index) => {
  const rest = drawn(`password ${index}`, 7 + (index % 9), index % 2 ? printable : `${printable}\\\\\\''""%&nrtx27`);
  const at = index % (rest.length + 1);
  return rest.slice(0, at) + `'"\\`[index % 3] + rest.slice(at);
});
// With so few letters, only its first character can be searched for.
passwords.push('&"`\\)*2r;');
const maskers = passwords.map((value) => createMasker([{ value, marker }]));

const lines =
  (program, ...args) =>
  (values) =>
    execFileSync(program, args, { input: `${values.join('\n')}\n`, encoding: 'utf8' })
      .split('\n')
      .slice(0, -1);
const bash = (command) => lines('bash', '-c', `while IFS= read -r v; do ${command}; done`);
const python = (statement) =>
  lines(
    'python3',
    '-c',
    `import csv,glob,html,json,re,shlex,sys,urllib.parse\nfor v in sys.stdin.read().splitlines(): ${statement}`,
  );
const each = (write) => (values) => values.map(write);

const quotings = {
  'printf %q': bash('printf "%q\\n" "$v"'),
  'set -x': bash('{ set -x; : "$v"; set +x; } 2>&1 | sed -n "1s/^+* : //p"'),
  'declare -p': bash('declare -p v'),
  "$'…'": bash('printf "%q\\n" "$v"$\'\\t\''),
  'shlex.quote': python('print(shlex.quote(v))'),
  repr: python('print(repr(v))'),
  CSV: python('csv.writer(sys.stdout, lineterminator="\\n").writerow([v])'),
  're.escape': python('print(re.escape(v))'),
  'glob.escape': python('print(glob.escape(v))'),
  'html.escape': python('print(html.escape(v))'),
  'urllib quote': python('print(urllib.parse.quote(v))'),
  quotemeta: lines('perl', '-lne', 'print quotemeta'),
  JSON: each((value) => JSON.stringify(value)),
  'JSON for HTML': each((value) =>
    JSON.stringify(value).replace(/[<>&']/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`),
  ),
  YAML: each((value) => stringify(value, { defaultStringType: 'QUOTE_SINGLE', lineWidth: 0 }).trim()),
  SQL: each((value) => `'${value.replace(/['\\]/g, '$&$&')}'`),
  PowerShell: each((value) => `"${value.replace(/["$`]/g, '`$&')}"`),
};

/** The passwords of which a letter or digit is left. `wrapping` is what the quoting prints for any value. */
function leaked(outputs, wrapping) {
  const letters = (text) => text.replace(/%(25)*[\da-f]{2}|&(amp;)*(#x27|quot|amp|[lg]t)|u00\w\w|[^a-z\d]/gi, '');
  return passwords.flatMap((password, index) => {
    const masked = maskers[index].mask(outputs[index]);
    const isHidden =
      masked.includes(marker) && letters(masked.replaceAll(marker, '')).length <= letters(wrapping).length;
    return isHidden ? [] : [{ password, masked }];
  });
}

describe('a password with a quote or a backslash', () => {
  test.each(Object.keys(quotings))('is masked after %s', (name) => {
    const outputs = quotings[name]([...passwords, '-']);
    expect(leaked(outputs, outputs.at(-1))).toEqual([]);
  });

  test.each([
    ['JSON', 'JSON', 'JSON'],
    ['shlex.quote', 'shlex.quote', 'JSON'],
    ['printf %q', 'repr', 'CSV'],
    ['JSON', 'printf %q', 'printf %q'],
    ['SQL', 'repr', 'JSON for HTML'],
    ['shlex.quote', 'urllib quote', 'JSON'],
    ['repr', 'html.escape', 'CSV'],
    ['re.escape', 'YAML', 'declare -p'],
  ])('is masked after %s, %s and %s', (...names) => {
    const outputs = names.reduce((values, name) => quotings[name](values), [...passwords, '-']);
    expect(leaked(outputs, outputs.at(-1))).toEqual([]);
  });

  test('is not given away by a guess that is right but for one character', () => {
    const { mask } = createMasker([{ value: `k'7"x\\Q!`, marker }]);
    for (const guess of quotings['printf %q']([`k'7"x\\Q?`, `k'7"x\\q!`, `k7x\\Q!`, `j'7"x\\Q!`])) {
      expect(mask(guess)).toBe(guess);
    }
  });

  test('is masked when it is short, where a command held it', () => {
    const { mask } = createMasker([{ value: `a'b"1`, marker, held: true }]);
    expect(mask(quotings['shlex.quote']([`a'b"1`])[0])).toBe(`'${marker}'`);
  });
});
