import { expect, test } from 'vitest';
import { tokenIn } from './token.ts';

const token = '3a1d09da1e1c663aec84ab03.jR6q4Jgnk_FCgt5dAMtO1aRN7IMfE6ELhVk4K32-EH0';

test.each([
  ['as made', token],
  ['at the end of a sentence', `${token}).`],
  ['with tracking added', `${token}?utm_source=chat&x=1`],
  ['wrapped by a mail program', `${token.slice(0, 30)}%0D%0A%20${token.slice(30)}`],
  ['escaped twice', token.replace('.', '%252E')],
  ['escaped as Markdown', token.replace('_', '\\_')],
  ['with an unseen break', `${token.slice(0, 9)}%E2%80%8B${token.slice(9)}`],
])('finds a token %s', (_name, fragment) => {
  expect(tokenIn(`#${fragment}`)).toBe(token);
});

test.each(['', '#', '#%', `#${token.slice(0, -1)}`])('finds none in "%s"', (fragment) => {
  expect(tokenIn(fragment)).toBeUndefined();
});
