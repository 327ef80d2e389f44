import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { textOf } from '../../../protocol/schema/index.ts';
import type { Field } from '../model/field.ts';
import type { List } from '../model/list.ts';
import { AddButton, announceEdit, MoreButton, RemoveButton } from './buttons.tsx';
import { FieldView } from './field-view.tsx';
import type { ControlProps } from './props.ts';
import { t } from './wording.ts';

function itemLabel(item: Field, index: number): string {
  const title = textOf(item.schema.title);
  return title && item.role === 'place' ? title : `${title ?? t('item')} ${index + 1}`;
}

export function ListView({ field, control, label }: ControlProps<List>): VNode {
  const { places, rows } = control;
  const hidden = field.unfolded.value ? 0 : field.folds().length;
  const spread = useSignal<{ count: number; undo(): void }>();

  /** Text with several values in it, pasted into a blank row, becomes a row for each. */
  async function paste(event: ClipboardEvent, row: Field): Promise<void> {
    const text = event.clipboardData?.getData('text/plain') ?? '';
    const box = event.target as HTMLInputElement;
    const own = (event.currentTarget as HTMLElement).firstElementChild;
    const wrapper = box.closest('.field') as HTMLElement;
    const near = wrapper === own || wrapper.parentElement?.closest('.field') === own;
    const isSeveral = /[\t\r\n]/.test(text) || (row.shape?.kind === 'number' && /\d[,;，、\s]+\S/.test(text));
    if (event.defaultPrevented || row.typedIn.value || !near || !isSeveral) return;
    event.preventDefault();
    const pasteWhole = (): void => {
      box.value = text;
      announceEdit(box);
    };
    const { pastedItems } = (await import('../model/paste.ts').catch(() => undefined)) ?? {};
    const key = wrapper.dataset.field as string;
    const items = pastedItems?.(text, row, key);
    const before = rows.value;
    if (!items || !before.includes(row)) return pasteWhole();
    const made = items.map((json) => control.row({ json }));
    rows.value = before.flatMap((each) => (each === row ? made : each));
    announceEdit(own);
    made[0]?.focus();
    const undo = (): void => {
      const whole = control.row({ json: wrapper === own ? text : { [key]: text } });
      rows.value = rows.value.flatMap((each) => (each === made[0] ? whole : made.includes(each) ? [] : each));
      spread.value = undefined;
      whole.focus();
    };
    spread.value =
      wrapper.matches('.text') && row.shape?.kind !== 'list' && made.length > 1
        ? { count: made.length, undo }
        : undefined;
  }

  return (
    <div class="parts rows">
      {places.map((place, index) => (
        <FieldView key={place} field={place} label={itemLabel(place, index)} />
      ))}
      {spread.value && (
        <p class="muted" role="status">
          {t('pasted', { count: spread.value.count })}{' '}
          <button type="button" class="link" onClick={spread.value.undo}>
            {t('keepAsOne')}
          </button>
        </p>
      )}
      {rows.value.slice(0, rows.value.length - hidden).map((row, index) => {
        const position = places.length + index;
        const bare = row.shapes.length === 1 && /text|number|choice/.test(`${row.shapes[0]?.kind}`);
        const name = bare ? `${label} ${position + 1}` : itemLabel(row, position);
        return (
          <div key={row} class={bare ? 'item' : 'item entry'} onPaste={(event) => paste(event, row)}>
            <FieldView field={row} label={name} bare={bare} />
            <RemoveButton
              label={name}
              remove={() => {
                rows.value = rows.value.filter((other) => other !== row);
                spread.value = undefined;
              }}
            />
          </div>
        );
      })}
      {hidden > 0 && <MoreButton field={field} text={t('moreItems', { count: hidden })} />}
      {rows.value.length < control.mostRows && <AddButton label={label} text={t('add')} add={() => control.add()} />}
    </div>
  );
}
