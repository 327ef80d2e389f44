import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { t } from '../text.ts';
import { Field } from './field.tsx';
import { type Typed, type TypedDuration, unitSeconds } from './typed.ts';

interface Props<Value> {
  label: string;
  hint?: string;
  value: Value;
  /** `code` is for paths and hosts, which read left to right in any language. */
  kind?: 'text' | 'number' | 'code';
  rows?: number;
  placeholder?: string;
  autofocus?: boolean;
  /** Shown after the box, such as a unit. */
  children?: ComponentChildren;
}

/** A box for a `CheckedForm`. Its fault shows once the owner has tried to submit. */
export function TypedField({
  label,
  hint,
  value,
  kind = 'text',
  children,
  ...box
}: Props<Typed<unknown>>): JSX.Element {
  const [showsFault, setShowsFault] = useState(false);
  const { fault = '' } = value.reading.value;
  const text = value.text.value;
  const shared = {
    ...box,
    ref: (element: HTMLInputElement | HTMLTextAreaElement | null) => element?.setCustomValidity(fault),
    value: text,
    dir: kind === 'code' ? ('ltr' as const) : kind === 'text' && text ? ('auto' as const) : undefined,
    spellcheck: kind === 'text',
    autocomplete: 'off',
    onInput: (event: { currentTarget: { value: string } }) => {
      value.text.value = event.currentTarget.value;
    },
    onInvalid: () => setShowsFault(true),
  };
  return (
    <Field label={label} hint={hint} error={showsFault ? fault : undefined}>
      {(control) => (
        <div class="with-unit">
          {box.rows ? <textarea {...shared} {...control} /> : <input {...shared} {...control} />}
          {children}
        </div>
      )}
    </Field>
  );
}

export function DurationField(props: Props<TypedDuration>): JSX.Element {
  const { unit } = props.value;
  return (
    <TypedField {...props} kind="number">
      <select
        aria-label={t('unit.label')}
        value={unit.value}
        onChange={({ currentTarget }) => {
          unit.value = currentTarget.value as typeof unit.value;
        }}
      >
        {(Object.keys(unitSeconds) as (typeof unit.value)[]).map((name) => (
          <option key={name} value={name}>
            {t(`unit.${name}`)}
          </option>
        ))}
      </select>
    </TypedField>
  );
}
