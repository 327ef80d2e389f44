// Code editors indent and close brackets as keys arrive, and draw only the lines in view. All of them take a paste
// verbatim and give their whole selection to a copy. These events are made up, so the owner's clipboard is not touched.

/** Monaco, CodeMirror 5 and 6, and Ace. A search box inside one is an ordinary field. */
const INPUTS = `.monaco-editor :is(.native-edit-context,textarea.inputarea),
  .CodeMirror > div > textarea, .CodeMirror-code[contenteditable], .cm-content, .ace_text-input`;
const EDITORS = '.monaco-editor,.CodeMirror,.cm-editor,.ace_editor';

const keyCodes = { a: 65, Backspace: 8, Home: 36, ArrowUp: 38, ArrowRight: 39 };
const isMac = navigator.platform.startsWith('Mac');
const command = isMac ? { metaKey: true } : { ctrlKey: true };

/** The element that takes a code editor's keys, given that or any other part of the editor but a field. */
export function editorInputOf(element: Element | undefined): HTMLElement | undefined {
  if (element?.matches(INPUTS)) return element as HTMLElement;
  if (element?.matches('input,select,button,textarea:not(.ime-text-area)')) return undefined;
  return element?.closest(EDITORS)?.querySelector<HTMLElement>(INPUTS) ?? undefined;
}

function press(input: HTMLElement, key: keyof typeof keyCodes, modifiers: KeyboardEventInit = {}): void {
  const init = { key, code: key === 'a' ? 'KeyA' : key, keyCode: keyCodes[key], ...modifiers };
  for (const type of ['keydown', 'keyup']) {
    input.dispatchEvent(new KeyboardEvent(type, { ...init, bubbles: true, cancelable: true, composed: true }));
  }
}

function exchange(input: HTMLElement, type: 'copy' | 'paste', text = ''): string {
  const clipboardData = new DataTransfer();
  if (text) clipboardData.setData('text/plain', text);
  input.dispatchEvent(new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }));
  return clipboardData.getData('text/plain');
}

export function insertInEditor(input: HTMLElement, text: string): void {
  exchange(input, 'paste', text);
}

export function replaceInEditor(input: HTMLElement, text: string): void {
  input.focus();
  press(input, 'a', command);
  if (text) insertInEditor(input, text);
  else press(input, 'Backspace');
}

/** All of the text, or what lies before the caret. The caret ends up after what was read. */
export function textOfEditor(input: HTMLElement, part: 'all' | 'before caret'): string {
  if (part === 'all') press(input, 'a', command);
  else press(input, isMac ? 'ArrowUp' : 'Home', { ...command, shiftKey: true });
  // CodeMirror 5 keeps its selection in its textarea, and leaves the copying to the browser.
  const text =
    exchange(input, 'copy') || (input.matches('.CodeMirror textarea') ? (input as HTMLTextAreaElement).value : '');
  press(input, 'ArrowRight');
  return text;
}
