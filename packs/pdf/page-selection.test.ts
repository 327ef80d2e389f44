import fc from 'fast-check';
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

test('any ranges give their pages, however they are spelled', () => {
  const page = fc.integer({ min: 1, max: 120 });
  const spelling = fc.record({
    dash: fc.constantFrom('-', ' - ', '–', '..', ' to ', '〜', 'ー'),
    between: fc.constantFrom(',', ', ', ' ', ';', '、', '\r\n', '،'),
    numberingSystem: fc.constantFrom('latn', 'arab', 'fullwide', 'deva', 'thai'),
  });
  const ranges = fc.array(fc.tuple(page, page), { minLength: 1 });
  const property = fc.property(ranges, spelling, (ends, { dash, between, numberingSystem }) => {
    const { format } = new Intl.NumberFormat('en', { numberingSystem });
    const typed = ends.map((pair) => [...new Set(pair)].map(format).join(dash)).join(between);
    const pages = ends.flatMap(([from, to]) =>
      Array.from({ length: Math.abs(to - from) + 1 }, (_, step) => from - 1 + step * Math.sign(to - from)),
    );
    expect(selectPages(typed, 120)).toEqual(pages);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('any text gives pages that the file has, or a reason for the guest', () => {
  const unit = fc.constantFrom(...'0123-, .;~٣x\n', 'end', 'to');
  const property = fc.property(fc.string({ unit, maxLength: 8 }), (typed) => {
    let pages: number[];
    try {
      pages = selectPages(typed, 30);
    } catch (error) {
      return void expect(error.reason).toMatch(/^page_(selection|out_of_range)$/);
    }
    expect(pages.length > 0 && pages.every((page) => Number.isInteger(page) && page >= 0 && page < 30)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test('a space that may group thousands is not taken for a separator', () => {
  expect(() => selectPages('1 005', 2000)).toThrow(expect.objectContaining({ reason: 'page_selection' }));
});

test('10,000 pages may be selected, and no more', () => {
  expect(selectPages('1-,1-', 5000)).toHaveLength(10_000);
  expect(() => selectPages('1-,1-,1', 5000)).toThrow(expect.objectContaining({ reason: 'too_many_pages' }));
});
