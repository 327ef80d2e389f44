import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Parts } from '../../../platform/contract/edits.ts';
import { ActionError, useAction } from './action.tsx';
import { useEdit, valueText } from './edit.ts';
import { Field } from './field.tsx';

interface Props {
  label: string;
  hint: string;
  button: string;
  /** The part that it edits, unless it adds to a list. Shown until something is typed, and again once that is saved. */
  saved?: { name: string; text: string | null };
  save(text: string, seen: Parts): Promise<unknown>;
}

/** One name or address, with the button that saves it. */
export function OneLineForm({ label, hint, button, saved, save }: Props): JSX.Element {
  const [typed, setTyped] = useState<string>();
  const name = saved?.name ?? 'text';
  const edit = useEdit({
    saved: { [name]: saved?.text },
    isUntouched: typed === undefined,
    describe: (_name, now) => ({ label, now: valueText(now) }),
  });
  const { run, busy, error } = useAction(async () => {
    const text = typed?.trim();
    await edit({ [name]: text === '' ? null : text }, async (changed, seen) => {
      if (name in changed) await save(text ?? '', seen);
    });
    setTyped(undefined);
  });
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        run();
      }}
    >
      <Field label={label} hint={hint}>
        {(control) => (
          <div class="one-line">
            <input
              {...control}
              type="text"
              dir="ltr"
              autocomplete="off"
              spellcheck={false}
              value={typed ?? saved?.text ?? ''}
              onInput={({ currentTarget }) => setTyped(currentTarget.value)}
            />
            <button type="submit" aria-disabled={busy}>
              {button}
            </button>
          </div>
        )}
      </Field>
      <ActionError error={error} />
    </form>
  );
}
