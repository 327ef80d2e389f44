import type { FieldValue } from '../../contract/commands.ts';
import { editorInputOf, textOfEditor } from './editors.ts';
import { BOXES, fieldOf, focusedElement, optionNamed } from './fields.ts';
import { isSameNumber } from './numbers.ts';
import { isPassword, sealed } from './passwords.ts';
import { isOnPage } from './refs.ts';

/** How a field differs from what it was given. */
export interface Mismatch {
  message: string;
  /** The page may well have taken the value, as when it puts a telephone number in a form of its own. */
  isRemark: boolean;
}

/** A longer text is described and not quoted. It is never cut, since half of a secret would not be masked. */
const QUOTED_CHARACTERS = 200;
const TEXT_TYPES = /^(text|search|email|url|tel|number)$/;

const withNewlines = (text: string): string => text.replace(/\r\n?/g, '\n');
const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
const failure = (message: string): Mismatch => ({ message, isRemark: false });
/** Editable text has paragraphs for line breaks, and no-break spaces for runs of spaces. */
const wordsOf = (text: string): string => text.replace(/[\s\u200b\ufeff]+/g, ' ').trim();

// biome-ignore lint/performance/useDomNodeTextContent: only this has the breaks between paragraphs
const drawnText = (element: HTMLElement): string => element.innerText;

function described(held: string, wanted: string): string {
  if (held.length <= QUOTED_CHARACTERS) return `It holds ${JSON.stringify(held)}.`;
  const lines = wanted.split('\n');
  const line = held.split('\n').findIndex((each, index) => each !== lines[index]);
  return line < 0 ? 'It holds only the first lines.' : `It differs from line ${line + 1} on.`;
}

function textMismatch(held: string, wanted: string): Mismatch | undefined {
  if (held === wanted) return undefined;
  // A format may also add to a value: a country code, or a price's decimals.
  const hasLetters = lettersOf(wanted) !== '' && lettersOf(held).includes(lettersOf(wanted));
  const isRemark = isSameNumber(held, wanted) ?? hasLetters;
  const what = isRemark ? 'The page changed the value.' : 'The field did not take the value as given.';
  return { message: `${what} ${described(held, wanted)}`, isRemark };
}

/** Reads a field again once the page has had its turn. */
export function mismatchOf(ref: string, value: FieldValue): Mismatch | undefined {
  if (!isOnPage(ref))
    return { message: 'The page replaced the field, so its value was not read back.', isRemark: true };
  const field = fieldOf(ref);
  const wanted = withNewlines(String(value));
  const editor = editorInputOf(field);
  if (editor) {
    const held = withNewlines(textOfEditor(editor, 'all'));
    // With nothing to select, an editor copies its one empty line.
    if (held === wanted || (wanted === '' && held === '\n')) return undefined;
    return failure(`The editor did not take the text as given. ${described(held, wanted)}`);
  }
  if (field instanceof HTMLSelectElement) {
    const [names, selected] = [[value].flat().map(String), [...field.selectedOptions]];
    const chosen = new Set(names.map((name) => optionNamed(selected, name)));
    if (!chosen.has(undefined) && chosen.size === selected.length) return undefined;
    return failure(`The list did not keep the choice. It shows ${JSON.stringify(selected.map(({ label }) => label))}.`);
  }
  if (field.matches(BOXES)) {
    const state = String(field instanceof HTMLInputElement ? field.checked : field.ariaChecked);
    return state === wanted ? undefined : failure(`The box did not change. It is still ${state}.`);
  }
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) {
    return textMismatch(wordsOf(drawnText(field)), wordsOf(wanted));
  }
  if (sealed.has(field) || isPassword(field as Element)) {
    return field.value === wanted ? undefined : failure('The password field did not take the value as given.');
  }
  return textMismatch(field.value, inOwnSpelling(field, wanted));
}

/** The browser itself writes `red` as `#ff0000`, and puts a `T` between a date and a time. */
function inOwnSpelling({ type }: { type: string }, value: string): string {
  if (type !== 'color' && type !== 'datetime-local') return value;
  return Object.assign(document.createElement('input'), { type, value }).value;
}

/** Whether the field with the focus has what was just typed. Keys may also be shortcuts, or go to a terminal. */
export function typingMismatch(typed: string, wasEditor: boolean): Mismatch | undefined {
  const field = focusedElement();
  const editor = editorInputOf(field);
  if (editor) {
    // An Enter in a dialog hands the focus back to the editor behind it, which got none of the text.
    if (!wasEditor) return undefined;
    const isThere = withNewlines(textOfEditor(editor, 'before caret')).endsWith(typed);
    return isThere
      ? undefined
      : failure('The editor did not take the text as given. Read the page to see what it holds.');
  }
  // Whether a password holds some text would test guesses.
  if (!(field instanceof HTMLElement) || isPassword(field as Element)) return undefined;
  const isText =
    field instanceof HTMLInputElement ? TEXT_TYPES.test(field.type) : field.matches('textarea:not(.xterm *)');
  const held = isText ? (field as HTMLInputElement).value : field.isContentEditable ? drawnText(field) : typed;
  const holds = (part: string): boolean => wordsOf(held).includes(wordsOf(part));
  const lines = typed.split('\n');
  // An Enter may have sent the lines before it away, as in a chat. If all are there, they must be in order.
  if (holds(lines.every(holds) ? typed : (lines.at(-1) ?? ''))) return undefined;
  // The page may have moved the focus on, as between the boxes of a code, so this is no failure.
  return {
    message: `The field with the focus does not hold the text as typed. ${described(held, typed)}`,
    isRemark: true,
  };
}
