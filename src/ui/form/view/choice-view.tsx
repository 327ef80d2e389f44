import type { VNode } from 'preact';
import { sameJson } from '../../../platform/contract/schema/index.ts';
import type { Choice, Ticks } from '../model/choices.ts';
import type { ControlProps } from './props.ts';
import { optionText, t } from './wording.ts';

export function ChoiceView({ field, control, input }: ControlProps<Choice>): VNode {
  const { options, chosen } = control;
  if (control.isCheckbox)
    return (
      <input
        {...input}
        aria-required={false}
        data-entry
        type="checkbox"
        checked={chosen.value?.value === true}
        onInput={(event) => (chosen.value = options[event.currentTarget.checked ? 0 : 1])}
      />
    );
  const preset = field.required ? undefined : options.find(({ value }) => sameJson(value, field.schema.default));
  return (
    <select
      {...input}
      data-entry
      class={chosen.value ? '' : 'unset'}
      onInput={(event) => (chosen.value = options[event.currentTarget.selectedIndex - 1])}
    >
      <option value="" selected={!chosen.value}>
        {preset ? t('default', { value: optionText(preset) }) : t(field.optional ? 'notSet' : 'choose')}
      </option>
      {options.map((option) => (
        <option key={option} selected={option === chosen.value}>
          {optionText(option)}
        </option>
      ))}
    </select>
  );
}

export function TicksView({ control: { options, ticked } }: ControlProps<Ticks>): VNode {
  return (
    <div class="row">
      {options.map((option) => (
        <label key={option} class="tick">
          <input
            data-entry
            type="checkbox"
            checked={ticked.value.includes(option)}
            onInput={(event) => {
              const others = ticked.value.filter((other) => other !== option);
              ticked.value = event.currentTarget.checked ? [...others, option] : others;
            }}
          />
          <bdi>{optionText(option)}</bdi>
        </label>
      ))}
    </div>
  );
}
