import { expect, test } from 'vitest';
import { selectPages } from './page-selection.ts';

test.each([
  ['1-3,7', [1, 2, 3, 7]],
  [' 1 - 3 , 7, ', [1, 2, 3, 7]],
  ['1 3\t5', [1, 3, 5]],
  ['1–2; 4—5; 7−8', [1, 2, 4, 5, 7, 8]],
  ['１－３，７、８〜９、１ー２', [1, 2, 3, 7, 8, 9, 1, 2]],
  ['\u200f٣-١، ۹, ४', [3, 2, 1, 9, 4]],
  ['9-\r\n2', [9, 10, 2]],
  ['-2, 2, 2', [1, 2, 2, 2]],
  ['Last, 9-end, 1 to 2, 3..4', [10, 9, 10, 1, 2, 3, 4]],
])('reads %j', (typed, pages) => {
  expect(selectPages(typed, 10).map((index) => index + 1)).toEqual(pages);
});

test.each([
  ...[' ', ',', '-', 'odd', '1-2-3', '1.5', '2end', '1e1', '1,005'].map((typed) => [typed, 'page_selection']),
  ...['0', '11', '3-11', '11-', '9'.repeat(400)].map((typed) => [typed, 'page_out_of_range']),
  ['1-,'.repeat(1001), 'too_many_pages'],
])('refuses case %#', (typed, reason) => {
  expect(() => selectPages(typed, 10)).toThrow(expect.objectContaining({ reason }));
});
