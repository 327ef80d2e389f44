import { diffArrays } from 'diff';
import { controlRoles } from '../contract/outline.ts';

const FIND_HITS = 20;
const LISTED_OPTIONS = 25;
/** Past this many changed lines the whole page is the better answer. */
const DIFF_LINES = 600;
const fillerWords = new Set([
  'the',
  'a',
  'an',
  'to',
  'of',
  'for',
  'in',
  'on',
  'with',
  'der',
  'die',
  'das',
  'für',
  'zum',
  'zur',
]);
/** What people call each kind of control, in English and German. */
const roleWords: Record<string, string> = {
  textbox: 'field input box editor feld eingabe eingabefeld textfeld',
  searchbox: 'search field input box bar suche suchfeld feld',
  spinbutton: 'number field input feld',
  button: 'knopf schaltfläche',
  clickable: 'button knopf',
  select: 'dropdown list menu combobox auswahl liste',
  combobox: 'dropdown field input search auswahl feld',
  checkbox: 'box kästchen kontrollkästchen',
  file: 'upload input attachment datei',
  heading: 'title überschrift',
};

export const depthOf = (line: string): number => line.length - line.trimStart().length;
const roleOf = (line: string): string => /^ *([a-z]*)/.exec(line)?.[1] ?? '';
const isControl = (line: string): boolean => controlRoles.has(roleOf(line));

export function controlsOf(lines: string[]): string[] {
  return lines.filter(isControl).map((line) => line.trimStart());
}

/** Cuts long addresses and lists of options in a line. Reading that one element shows them whole. */
export function shortened(line: string): string {
  if (line.length < 140) return line;
  if (roleOf(line) === 'link') return line.replace(/( [^\s"]{100})[^\s"]+$/, '$1…');
  const start = roleOf(line) === 'select' ? line.lastIndexOf('] options=["') + '] options='.length : 0;
  const options = start > 10 ? (line.slice(start).match(/"(?:[^"\\]|\\.)*"/g) ?? []) : [];
  if (options.length <= LISTED_OPTIONS) return line;
  return `${line.slice(0, start)}[${options.slice(0, LISTED_OPTIONS).join(',')}] and ${options.length - LISTED_OPTIONS} more, shown with ref_id`;
}

/** For each line, the index of the one that holds it. */
function parentsOf(lines: string[]): (number | undefined)[] {
  const open: number[] = [];
  return lines.map((line, index) => {
    const depth = depthOf(line);
    open[depth] = index;
    return open[depth - 1];
  });
}

/** Lines that came (+) and went (-), each run under the line that holds it. Nothing if too much has changed. */
export function changesBetween(before: string[], after: string[]): string[] | undefined {
  const parts = diffArrays(before, after, { maxEditLength: DIFF_LINES });
  if (!parts) return undefined;
  const parents = parentsOf(after);
  const changes: string[] = [];
  let [index, shown] = [0, -1];
  for (const { added, removed, value } of parts) {
    if (added || removed) {
      let parent: number | undefined = index - 1;
      while (parent !== undefined && parent >= 0 && depthOf(after[parent] as string) >= depthOf(value[0] as string))
        parent = parents[parent];
      if (parent !== undefined && parent > shown) changes.push(` ${after[parent]}`);
      changes.push(...value.map((line) => (added ? '+' : '-') + line));
      shown = Math.max(parent ?? -1, shown, added ? index + value.length - 1 : -1);
    }
    if (!removed) index += value.length;
  }
  return changes;
}

const plain = (text: string): string => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
const wordsOf = (text: string): string[] => plain(text).match(/[\p{L}\p{N}]+/gu) ?? [];

/** The lines that best match the words of a query. Words in the row or section around a line count for less. */
export function bestMatches(lines: string[], query: string): string[] {
  const all = [...new Set(wordsOf(query))];
  const telling = all.filter((word) => !fillerWords.has(word));
  const words = telling.length > 0 ? telling : all;
  const wholeWords = words.map((word) => new RegExp(`(?<![\\p{L}\\p{N}])${word}(?![\\p{L}\\p{N}])`, 'u'));
  const matches = lines.map((line) => {
    const text = plain(`${line.replace(/\[ref_\d+\]( (\/|http)\S*$)?/, '')} ${roleWords[roleOf(line)] ?? ''}`);
    return words.map((word, index): number => (text.includes(word) ? (wholeWords[index]?.test(text) ? 1 : 0.4) : 0));
  });
  const parents = parentsOf(lines);
  const around = matches.map((own) => [...own]);
  for (const [index, parent] of parents.entries()) {
    if (parent === undefined || !/^(row|item|article|clickable)$/.test(roleOf(lines[parent] as string))) continue;
    around[parent] = words.map((_word, at) => Math.max(around[parent]?.[at] ?? 0, matches[index]?.[at] ?? 0));
  }
  const scored = matches.flatMap((own, index) => {
    if (!own.some(Boolean)) return [];
    const nearby = around[parents[index] ?? -1];
    const score = own.reduce((sum, match, at) => sum + Math.max(match, (nearby?.[at] ?? 0) * 0.7), 0);
    return { index, score: score + (isControl(lines[index] as string) ? 0.2 : 0) };
  });
  const brief = (line: string): string => shortened(line.trimStart()).replace(/"([^"\\]{160})[^"\\]+/, '"$1…');
  return scored
    .sort((one, other) => other.score - one.score)
    .slice(0, FIND_HITS)
    .map(({ index }) => {
      const parent = lines[parents[index] ?? -1]?.replace(/ \[ref_\d+\].*$/, '');
      return brief(lines[index] as string) + (parent?.includes('"') ? ` (in ${brief(parent)})` : '');
    });
}

/** A stretch of `text` within the budget, ending at a line's end if it can, and how to go on. */
export function withinBudget(text: string, offset: number, budget: number): string {
  if (text.length - offset <= budget) return text.slice(offset);
  const more = (end: number): string => `\n(${text.length - end} more characters. Go on with offset=${end}.)`;
  const limit = offset + budget - more(0).length - String(text.length).length;
  const lineEnd = text.lastIndexOf('\n', limit);
  if (lineEnd > offset) return text.slice(offset, lineEnd) + more(lineEnd + 1);
  const end = /[\ud800-\udbff]/.test(text.charAt(limit - 1)) ? limit - 1 : limit;
  return text.slice(offset, end) + more(end);
}
