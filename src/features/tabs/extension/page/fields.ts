import type { FieldValue, FileData, Target } from '../../contract/commands.ts';
import { frameIds, innermost, isFrame, isWithin, suspect, tidy } from './dom.ts';
import { editorInputOf, insertInEditor, replaceInEditor } from './editors.ts';
import { isPassword, isSignInField, sealed } from './passwords.ts';
import { elementAt } from './pointer.ts';
import { elementOf } from './refs.ts';

export type FieldKind = 'secret' | 'password' | 'sign-in' | 'other';

export const BOXES = 'input[type=checkbox],input[type=radio],[aria-checked]';

function kindOf(element: Element | undefined): FieldKind {
  if (element && sealed.has(element)) return 'secret';
  return isPassword(element) ? 'password' : isSignInField(element) ? 'sign-in' : 'other';
}

export function fieldOf(ref: string): HTMLElement {
  const element = elementOf(ref) as HTMLElement;
  return (element instanceof HTMLLabelElement && element.control) || editorInputOf(element) || element;
}

export function fieldKind(ref: string): FieldKind {
  return kindOf(fieldOf(ref));
}

export const focusedElement = (): Element | undefined => innermost((root) => root.activeElement);

/** Where keys would go. */
export function focused(): { kind: FieldKind; isEditor: boolean; isRichText: boolean; inner?: { frameId?: string } } {
  const element = focusedElement();
  if (element) suspect(element);
  return {
    kind: kindOf(element),
    isEditor: editorInputOf(element) !== undefined,
    isRichText: element instanceof HTMLElement && element.isContentEditable,
    inner: element && isFrame(element) ? { frameId: frameIds.get(element) } : undefined,
  };
}

export function focus(ref: string): void {
  const field = fieldOf(ref);
  field.focus();
  if (!isWithin(focusedElement(), field)) throw new Error(`${ref} does not take the keyboard. Click it instead.`);
}

/** Returns true for rich text, which is only selected: its editors follow nothing but the browser's own input. */
export function fill(ref: string, value: FieldValue): boolean {
  const field = fieldOf(ref);
  if (field.matches(':disabled,[readonly],[aria-disabled=true]')) throw new Error(`${ref} is disabled or read-only.`);
  if (field.matches('input[type=file]')) throw new Error(`${ref} takes files. Use file_upload.`);
  if (field instanceof HTMLSelectElement) choose(field, [value].flat().map(String));
  else if (Array.isArray(value)) throw new Error(`${ref} takes one value, not a list.`);
  else if (editorInputOf(field)) replaceInEditor(field, String(value));
  else if (field.matches(BOXES)) check(field, String(value));
  else if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) write(field, String(value));
  else if (field.isContentEditable) {
    selectRichText(ref, field);
    return true;
  } else throw new Error(`${ref} is not a form field. Click it instead.`);
  return false;
}

export function typeInEditor(text: string): void {
  const input = editorInputOf(focusedElement());
  if (!input) throw new Error('The editor lost the focus, and nothing was typed.');
  insertInEditor(input, text);
}

function selectRichText(ref: string, field: HTMLElement): void {
  field.focus();
  getSelection()?.selectAllChildren(field);
  // A paragraph inside an editor leaves the focus on the editor.
  const holder = focusedElement();
  if (!holder || !(isWithin(field, holder) || isWithin(holder, field)))
    throw new Error(`${ref} does not take the keyboard. Click it instead.`);
  // Editors keep a selection of their own, and the browser tells them only later.
  document.dispatchEvent(new Event('selectionchange'));
}

export function fillSecret(ref: string, value: string): void {
  const field = fieldOf(ref);
  // It stays dotted, and cannot be copied, even after "show password".
  field.style.setProperty('-webkit-text-security', 'disc', 'important');
  sealed.add(field);
  fill(ref, value);
  isPassword(field);
}

function write(field: HTMLInputElement | HTMLTextAreaElement, value: string): void {
  if (field.matches('[type=submit],[type=button],[type=reset],[type=image]'))
    throw new Error('That is a button. Click it.');
  if (field.maxLength >= 0 && value.length > field.maxLength)
    throw new Error(`The field takes ${field.maxLength} characters at most.`);
  if (field instanceof HTMLInputElement && /[\r\n]/.test(value.trim())) throw new Error('The field takes one line.');
  if (field.type === 'color' && !CSS.supports('color', value)) throw new Error('A colour is written #ff8800.');
  const before = field.value;
  field.focus();
  if (takesPastedNumber(field, value)) return;
  field.value = value;
  const isAltered =
    field.type === 'range' ? Number(field.value) !== Number(value) : value.trim() !== '' && field.value === '';
  if (isAltered) {
    field.value = before;
    throw new Error(`A field of type ${field.type} does not take that value. ${formatOf(field as HTMLInputElement)}`);
  }
  announce(field);
}

/** An amount's widget, such as AutoNumeric, follows keys and pastes, and later drops a value that was only set. */
function takesPastedNumber(field: HTMLInputElement | HTMLTextAreaElement, value: string): boolean {
  if (!/^(text|tel)$/.test(field.type) || sealed.has(field) || !/^-?\d[\d.,]*$/.test(value)) return false;
  const before = field.value;
  field.select();
  insertInEditor(field, value);
  if (field.value !== before) announce(field);
  return field.value !== before;
}

function formatOf({ type, min, max, step }: HTMLInputElement): string {
  if (type === 'range') return `It goes from ${min || 0} to ${max || 100} in steps of ${step || 1}.`;
  if (type === 'number') return 'Numbers are written 1234.5.';
  return 'Dates are written 2030-12-31, times 23:59, both 2030-12-31T23:59, months 2030-12 and weeks 2030-W52.';
}

function check(box: HTMLElement, wanted: string): void {
  if (wanted !== 'true' && wanted !== 'false') throw new Error('This field takes true or false.');
  const state = String(box instanceof HTMLInputElement ? box.checked : box.ariaChecked);
  if (state === wanted) return;
  if (wanted === 'false' && box.matches('[type=radio]'))
    throw new Error('A radio button is cleared by choosing another.');
  const click = new PointerEvent('click', { bubbles: true, cancelable: true, composed: true, view: window });
  // A box that a script draws may cancel the click and still change.
  if (!box.dispatchEvent(click) && box instanceof HTMLInputElement && String(box.checked) !== wanted)
    throw new Error('The page cancelled the click on this box. Read it to see whether the box has changed.');
}

function choose(select: HTMLSelectElement, wanted: string[]): void {
  if (!select.multiple && wanted.length !== 1) throw new Error('This list takes exactly one value.');
  const options = [...select.options].filter((option) => !option.matches(':disabled'));
  const chosen = wanted.map((text) => {
    const option = optionNamed(options, text);
    if (!option) throw new Error(`The list has no option ${JSON.stringify(text)} that can be chosen.`);
    return option;
  });
  for (const option of select.options) option.selected = chosen.includes(option);
  announce(select);
}

/** Labels come first, as they are what a read shows. */
export function optionNamed(options: HTMLOptionElement[], name: string): HTMLOptionElement | undefined {
  const plain = (text: string): string => tidy(text).normalize().toLowerCase();
  return (
    options.find(({ label }) => label === name) ??
    options.find(({ value }) => value === name) ??
    options.find(({ label }) => plain(label) === plain(name))
  );
}

function announce(field: Element): void {
  field.dispatchEvent(new InputEvent('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

/** Hands files to a file input, or drops them on anything else. The browser reads nothing from its own disk. */
export function giveFiles(target: Target, files: FileData[]): void {
  const element = 'ref' in target ? fieldOf(target.ref) : (elementAt(target.point) as Element);
  const dataTransfer = new DataTransfer();
  for (const { name, mimeType, data } of files) {
    const binary = atob(data);
    const bytes = new Uint8Array(binary.length).map((_zero, index) => binary.charCodeAt(index));
    dataTransfer.items.add(new File([bytes], name, { type: mimeType }));
  }
  if (element instanceof HTMLInputElement && element.type === 'file') {
    if (element.disabled) throw new Error('That file input is disabled.');
    if (files.length > 1 && !element.multiple) throw new Error('That file input takes one file.');
    element.files = dataTransfer.files;
    announce(element);
    return;
  }
  const { x, y, width, height } = element.getBoundingClientRect();
  const [clientX, clientY] = 'point' in target ? target.point : [x + width / 2, y + height / 2];
  const drag = { dataTransfer, clientX, clientY, bubbles: true, cancelable: true, composed: true };
  const taken = ['dragenter', 'dragover', 'drop'].filter((type) => !element.dispatchEvent(new DragEvent(type, drag)));
  if (taken.length === 0)
    throw new Error('That is not a file input, and it takes no dropped files. Click it to see if it asks for one.');
}
