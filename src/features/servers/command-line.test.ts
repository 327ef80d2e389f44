import { homedir } from 'node:os';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitCommandLine } from './command-line.ts';

test.each([
  [' npx  -y\u00A0shop ', ['npx', '-y', 'shop']],
  [`shop "R&D notes" 'a $b' a\\ b --x="c d" “e f” ""`, ['shop', 'R&D notes', 'a $b', 'a b', '--x=c d', 'e f', '']],
  [
    String.raw`"C:\Program Files\shop.exe" C:\notes "D:\my files\"`,
    ['C:\\Program Files\\shop.exe', 'C:\\notes', 'D:\\my files\\'],
  ],
  ['shop \\\r\n  --fast ~/notes "~/kept"', ['shop', '--fast', `${homedir()}/notes`, '~/kept']],
])('%s', (line, [command, ...args]) => {
  expect(splitCommandLine(line)).toEqual({ command, args, env: {} });
});

test('variables before the command are its environment', () => {
  expect(splitCommandLine('KEY="a b" DB=~/db shop A=1')).toEqual({
    command: 'shop',
    args: ['A=1'],
    env: { KEY: 'a b', DB: `${homedir()}/db` },
  });
});

test.each(['shop "open', 'cd a && shop', 'shop > log', 'shop "$HOME/notes"', 'shop `pwd`'])('%s is refused', (line) => {
  expect(() => splitCommandLine(line)).toThrow(/not closed|No shell/);
});

const awkward = fc.string({ unit: fc.constantFrom(...`ab $'"“”\\\`|&;<>=~(){}é\t`), maxLength: 12 });

test('any words come back whole from the quoting that a POSIX shell needs', () => {
  const property = fc.property(fc.array(awkward), (args) => {
    const quoted = args.map((arg) => `'${arg.replaceAll("'", "'\\''")}'`);
    expect(splitCommandLine(`shop ${quoted.join(' ')}`)).toEqual({ command: 'shop', args, env: {} });
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('any line is split with no letter lost, or refused with the cause', () => {
  const letters = (text) => text.replace(/[^abé]/g, '');
  const property = fc.property(awkward, (line) => {
    let args: string[];
    try {
      ({ args } = splitCommandLine(`shop ${line}`));
    } catch (error) {
      return void expect(error.message).toMatch(/not closed|No shell/);
    }
    expect(letters(args.join('').replaceAll(homedir(), ''))).toBe(letters(line));
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
