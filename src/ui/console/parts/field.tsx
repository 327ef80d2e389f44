import type { JSX } from 'preact';
import { useId } from 'preact/hooks';

/** Spread these on the control, to tie it to its label, hint and error. */
export interface ControlProps {
  id: string;
  'aria-describedby': string;
  'aria-invalid': boolean;
}

interface FieldProps {
  label: string;
  hint?: string;
  error?: string;
  children(control: ControlProps): JSX.Element;
}

export function Field({ label, hint, error, children }: FieldProps): JSX.Element {
  const id = useId();
  return (
    <div class="setting">
      <label for={id}>{label}</label>
      {children({ id, 'aria-describedby': `${id}-notes`, 'aria-invalid': Boolean(error) })}
      <div id={`${id}-notes`} class="setting-notes">
        {error && <p class="setting-error">{error}</p>}
        {hint && <p class="muted">{hint}</p>}
      </div>
    </div>
  );
}
