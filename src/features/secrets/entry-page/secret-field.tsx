import type { Signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import { decodeUtf8 } from '../../../platform/contract/utf8.ts';
import { valueFault, withoutLineEnd } from '../../../platform/vault/contract/secret-values.ts';
import { messages } from '../../../ui/i18n.ts';
import { secretLimits } from '../contract/secrets.ts';
import type english from '../locales/en/secret-entry.json';
import './secret-field.css';

export const entryText = messages<typeof english>('secret-entry');

/** A password box that also takes several lines, pasted or from a file. It keeps those aside, as a box would flatten them. */
export function SecretField({ value, autofocus }: { value: Signal<string>; autofocus?: boolean }): JSX.Element {
  const id = useId();
  const picker = useRef<HTMLInputElement>(null);
  const [showsFault, setShowsFault] = useState(false);
  const [fileFault, setFileFault] = useState<'too_long' | 'not_text'>();
  const lines = /[\r\n]/.test(value.value) ? value.value.trimEnd().split(/\r\n?|\n/).length : 0;
  const fault = fileFault ?? valueFault(value.value);
  const error = fault && (showsFault || fileFault) ? entryText(`fault.${fault}`) : undefined;

  function take(text: string, problem?: typeof fileFault): void {
    value.value = text;
    setFileFault(problem);
  }

  async function takeFile(input: HTMLInputElement): Promise<void> {
    const file = input.files?.[0];
    input.value = '';
    if (!file) return;
    if (file.size > 4 * secretLimits.valueBytes) return take('', 'too_long');
    const text = decodeUtf8(new Uint8Array(await file.arrayBuffer()));
    take(withoutLineEnd(text ?? ''), text === undefined ? 'not_text' : undefined);
  }

  return (
    <div class="secret-field">
      <label for={id}>{entryText('value')}</label>
      <input
        id={id}
        type="password"
        dir="ltr"
        autocomplete="off"
        autofocus={autofocus}
        ref={(box) => box?.setCustomValidity(fault ? entryText(`fault.${fault}`) : '')}
        value={lines > 0 ? '' : value.value}
        placeholder={lines > 0 ? '••••••••••••' : undefined}
        aria-describedby={`${id}-note`}
        aria-invalid={Boolean(error)}
        onInput={({ currentTarget }) => take(currentTarget.value)}
        onInvalid={() => setShowsFault(true)}
        onPaste={(event) => {
          const text = event.clipboardData?.getData('text/plain') ?? '';
          if (!/[\r\n]/.test(text)) return;
          event.preventDefault();
          take(withoutLineEnd(text));
        }}
      />
      <div class="secret-field-notes">
        <p id={`${id}-note`} class={error ? 'secret-field-error' : 'muted'} aria-live="polite">
          {error ?? (lines > 0 ? entryText('lines', { lines }) : entryText('value.hint'))}
        </p>
        <button type="button" class="small" onClick={() => picker.current?.click()}>
          {entryText('file')}
        </button>
        <input ref={picker} type="file" hidden onChange={({ currentTarget }) => takeFile(currentTarget)} />
      </div>
    </div>
  );
}
