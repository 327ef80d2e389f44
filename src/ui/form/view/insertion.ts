import type { Field } from '../model/field.ts';
import { onOneLine, type Typed } from '../model/typed.ts';
import { announceEdit } from './buttons.tsx';

/** A paste, a drop, or text from a phone keyboard's own clipboard. */
type Insertion = Event & Partial<Pick<ClipboardEvent, 'clipboardData'> & Pick<InputEvent, 'data' | 'dataTransfer'>>;

function fitted(text: string, { isOneLine }: Typed): string {
  // One copied cell ends in a line break that is no part of its value.
  return isOneLine ? onOneLine(text) : text.replace(/^(.*)\n$/, '$1');
}

/** Takes over where inserted text holds several values: they become rows of a list, or get a message. */
export async function receiveText(event: Insertion, field: Field, control: Typed, isProse: boolean): Promise<void> {
  const box = event.currentTarget as HTMLInputElement;
  const transfer = event.clipboardData ?? event.dataTransfer;
  const text = (transfer?.getData('text/plain') ?? event.data ?? '').replace(/\r\n?/g, '\n');
  const row = field.role === 'row' ? field : field.parent;
  const listsNumbers = transfer && row?.shape?.kind === 'number' && /\d[,;，、،\s]+\S/.test(text);
  const maySpread = row?.role === 'row' && !row.typedIn.value && (listsNumbers || /[\t\n]/.test(text));
  const kept = isProse ? text : fitted(text, control);
  const hasCells = !isProse && /\S *\t+ *\S/.test(kept);
  if (!event.cancelable || (!maySpread && !hasCells && kept === text)) return;
  event.preventDefault();

  const paste = maySpread ? await import('../model/paste.ts').catch(() => undefined) : undefined;
  // Before the box is replaced, so that the fields around it hear of the edit.
  announceEdit(box);
  const outcome = paste?.spread(text, field);
  if (outcome === 'spread') return;
  box.focus();
  box.setRangeText(kept, box.selectionStart ?? 0, box.selectionEnd ?? 0, 'end');
  announceEdit(box);
  if (!control.isOneLine && (outcome || hasCells)) control.holdsCells.value = true;
  if (control.holdsSeveral) field.error.value = outcome ?? { keyword: 'several' };
}
