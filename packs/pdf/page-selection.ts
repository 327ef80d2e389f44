import { maxPages, PdfError } from './job.ts';

/** With the Japanese long-vowel mark and wave dash, which an input method gives for the minus key and "~". */
const dash = / ?(?:[\p{Pd}−ー~]+|\.{2,}|\bto\b) ?/gu;
const separator = /[ ,;、،؛]+/;
const range = /^(\d+|end|last)?(-)?(\d+|end|last)?$/;
/** "1,005" and "1 005" could be one page or two. */
const thousands = /\d[, ]0\d\d(?!\d)/;

/** The pages that a typed selection means, counted from 0. */
export function selectPages(typed: string, pageCount: number): number[] {
  const text = typed
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\p{Cf}/gu, '')
    .replace(/\p{Nd}/gu, asciiDigit)
    .replace(/[\r\n]/g, ',')
    .replace(/\s+/g, ' ')
    .replace(dash, '-');
  const items = text.split(separator).filter(Boolean);
  if (items.length === 0 || thousands.test(text)) throw new PdfError('page_selection');

  const pages: number[] = [];
  for (const item of items) {
    const [, from, isRange, to] = range.exec(item) ?? [];
    if (isRange ? !from && !to : !from || to) throw new PdfError('page_selection');
    const first = pageNumber(from ?? '1', pageCount);
    const last = isRange ? pageNumber(to ?? 'end', pageCount) : first;
    if (pages.length + Math.abs(last - first) >= maxPages) throw new PdfError('too_many_pages');
    const step = last < first ? -1 : 1;
    for (let page = first; page !== last + step; page += step) pages.push(page - 1);
  }
  return pages;
}

function pageNumber(word: string, pageCount: number): number {
  const page = word === 'end' || word === 'last' ? pageCount : Number(word);
  if (page >= 1 && page <= pageCount) return page;
  throw new PdfError('page_out_of_range', `A page outside 1 to ${pageCount} was asked for.`);
}

/** Unicode keeps each script's digits together, in order from zero. */
function asciiDigit(digit: string): string {
  const code = digit.codePointAt(0) ?? 0;
  let zero = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return String((code - zero) % 10);
}
