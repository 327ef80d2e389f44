import type { VNode } from 'preact';
import { textOf } from '../../../platform/contract/schema/index.ts';
import type { Field } from '../model/field.ts';
import type { List } from '../model/list.ts';
import { AddButton, KeepAsOneButton, MoreButton, RemoveButton } from './buttons.tsx';
import type { ControlProps } from './props.ts';
import { t } from './wording.ts';

function itemLabel(item: Field, index: number): string {
  const title = textOf(item.schema.title);
  return title && item.role === 'place' ? title : `${title ?? t('item')} ${index + 1}`;
}

export function ListView({ field, control, label, FieldView }: ControlProps<List>): VNode {
  const { places, rows, pasted } = control;
  const hidden = field.unfolded.value ? 0 : field.folds().length;

  return (
    <div class="parts rows">
      {places.map((place, index) => (
        <FieldView key={place} field={place} label={itemLabel(place, index)} />
      ))}
      {pasted.value && (
        <p class="muted" role="status">
          {t('pasted', { count: pasted.value.count })}{' '}
          {pasted.value.undo && <KeepAsOneButton keep={pasted.value.undo} />}
        </p>
      )}
      {rows.value.slice(0, rows.value.length - hidden).map((row, index) => {
        const position = places.length + index;
        const bare = row.shapes.length === 1 && /text|number|choice/.test(`${row.shapes[0]?.kind}`);
        const name = bare ? `${label} ${position + 1}` : itemLabel(row, position);
        return (
          <div key={row} class={bare ? 'item' : 'item entry'}>
            <FieldView field={row} label={name} bare={bare} />
            <RemoveButton
              label={name}
              remove={() => {
                rows.value = rows.value.filter((other) => other !== row);
                pasted.value = undefined;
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
