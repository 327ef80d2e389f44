import type { Signal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';

interface Props {
  value: Signal<boolean>;
  hint?: string;
  disabled?: boolean;
  children: ComponentChildren;
}

export function Switch({ value, hint, disabled, children }: Props): JSX.Element {
  return (
    <label class="switch">
      <input
        type="checkbox"
        checked={value.value}
        disabled={disabled}
        onChange={({ currentTarget }) => {
          value.value = currentTarget.checked;
        }}
      />
      <span>
        {children}
        {hint && <span class="muted aside">{hint}</span>}
      </span>
    </label>
  );
}
