import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

/** Shows a dialog and resolves to its answer, which is `undefined` when the owner backs out. */
export type Ask = <T>(dialog: (answer: (value?: T) => void) => JSX.Element) => Promise<T | undefined>;

/** Lets one async function put several questions in turn. Render `prompt` anywhere. */
export function usePrompt(): { ask: Ask; prompt?: JSX.Element } {
  const [prompt, setPrompt] = useState<JSX.Element>();
  const ask: Ask = (dialog) =>
    new Promise((resolve) => {
      setPrompt(
        dialog((value) => {
          setPrompt(undefined);
          resolve(value);
        }),
      );
    });
  return { ask, prompt };
}
