import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { ActionError, useAction } from './action.tsx';
import { Field } from './field.tsx';

interface Props {
  label: string;
  hint: string;
  button: string;
  /** Shown until something is typed, and again once that is saved. */
  saved?: string;
  save(text: string): Promise<unknown>;
}

/** One name or address, with the button that saves it. */
export function OneLineForm({ label, hint, button, saved = '', save }: Props): JSX.Element {
  const [typed, setTyped] = useState<string>();
  const { run, busy, error } = useAction(async () => {
    if (typed !== undefined) await save(typed.trim());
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
              value={typed ?? saved}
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
