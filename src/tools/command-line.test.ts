import { homedir } from 'node:os';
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
  expect(splitCommandLine('KEY="a b" shop A=1')).toEqual({ command: 'shop', args: ['A=1'], env: { KEY: 'a b' } });
});

test.each(['shop "open', 'cd a && shop', 'shop > log', 'shop "$HOME/notes"'])('%s is refused', (line) => {
  expect(() => splitCommandLine(line)).toThrow(/not closed|No shell/);
});
