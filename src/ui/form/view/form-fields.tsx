import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { pointerKeys } from '../../../platform/contract/json.ts';
import type { Form } from '../form.ts';
import { isEnter, sendIfOnlyField } from './enter-key.ts';
import { FieldView } from './field-view.tsx';
import './form.css';
import { errorText, humanise } from './wording.ts';

/** The fields alone: the caller supplies the `<form>` and its button. `label` names a root that has no members. */
export function FormFields({ form, label }: { form: Form; label?: string }): VNode {
  const unplaced = form.unplaced.value;
  const top = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (unplaced.length > 0) top.current?.focus();
  }, [unplaced]);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the controls within
    <div class="form-fields" onKeyDown={onKeyDown}>
      {unplaced.length > 0 && (
        <div class="notice bad" role="alert" tabIndex={-1} ref={top}>
          {unplaced.map((error) => (
            <p key={error} dir="auto">
              {error.pointer && `${pointerKeys(error.pointer).map(placeName).join(' › ')}: `}
              {errorText(error)}
            </p>
          ))}
        </div>
      )}
      <FieldView key={form.root} field={form.root} label={label} />
    </div>
  );
}

/** Left alone, a browser sends the form on Enter in any input, tick boxes and pickers included. */
function onKeyDown(event: KeyboardEvent): void {
  if (isEnter(event) && !event.defaultPrevented && (event.target as Element).matches('input')) sendIfOnlyField(event);
}

function placeName(key: string): string {
  return /^\d+$/.test(key) ? `${Number(key) + 1}` : humanise(key);
}
