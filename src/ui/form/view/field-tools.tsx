import type { VNode } from 'preact';
import { sameJson } from '../../../platform/contract/schema/index.ts';
import type { Field, Intent } from '../model/field.ts';
import type { Files } from '../model/files.ts';
import { List } from '../model/list.ts';
import type { Typed } from '../model/typed.ts';
import { t, variantNames } from './wording.ts';

/** The explicit values that a blank field could stand for, where they differ from leaving it blank. */
function intentsOf(field: Field): Intent[] {
  const { shape, control, schema } = field;
  if (field.typedIn.value) return [];
  const intents: Intent[] = [];
  if (shape && control && (field.optional || field.role === 'row' || !control.readsBlank)) {
    const { minLength, minItems, minProperties } = shape.schema;
    const { isToken, many } = control as Typed & Files;
    const hasEmpty = shape.kind === 'text' ? !isToken : many || /ticks|list|group/.test(shape.kind);
    const isDefault = !field.required && ['', []].some((empty) => sameJson(empty, schema.default));
    const needsInput = /list|group/.test(shape.kind) && field.blankValue() === undefined;
    if (hasEmpty && !(minLength || minItems || minProperties || isDefault || needsInput)) intents.push('empty');
  }
  if (field.nullable && (field.role === 'row' || (!field.required && schema.default !== null))) intents.push('null');
  return intents;
}

/** Comes before the control, and shows only once the field is in use, so that tabbing through a form skips it. */
export function FieldTools({ field, labelId }: { field: Field; labelId: string }): VNode {
  const { shapes, variant, intent } = field;
  const isSpare = variant.value === 0 && shapes.slice(1).every(({ spare }) => spare);
  // A required input, or a list that shows rows, is seldom meant to be empty. That is offered only beside an error.
  const hasRows = field.control instanceof List && field.control.rows.value.length > 0;
  const isLastResort = hasRows || !(field.optional || field.role === 'row');
  return (
    <span class="field-tools">
      {intentsOf(field).map((each) => (
        <button
          key={each}
          type="button"
          class={isLastResort ? 'link shy last-resort' : 'link shy'}
          aria-pressed={intent.value === each}
          aria-describedby={labelId}
          // Safari does not focus a clicked button, which would hide this one before the click lands.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => {
            intent.value = intent.value === each ? '' : each;
            for (const touched of [field, ...field.ancestors()]) touched.error.value = undefined;
          }}
        >
          {t(each === 'null' ? 'sendNull' : field.shape?.kind === 'group' ? 'sendAsIs' : 'sendEmpty')}
        </button>
      ))}
      {shapes.length > 1 && (
        <select
          class={isSpare ? 'shy' : ''}
          aria-label={t('kind')}
          aria-describedby={labelId}
          value={variant.value}
          onInput={(event) => field.ask(Number(event.currentTarget.value))}
        >
          {(variant.value < 0 || (field.optional && shapes[0]?.kind === 'group')) && (
            <option value={-1}>{t(field.optional ? 'notSet' : 'choose')}</option>
          )}
          {variantNames(field).map((name, index) => (
            <option key={name} value={index}>
              {name}
            </option>
          ))}
        </select>
      )}
    </span>
  );
}
