import type { ComponentChildren, JSX } from 'preact';

interface Props {
  class?: string;
  onSubmit(): void;
  children: ComponentChildren;
}

/** Submits only when its controls are valid. Otherwise each shows its own error, and the first gets the focus. */
export function CheckedForm({ onSubmit, ...form }: Props): JSX.Element {
  return (
    <form
      {...form}
      noValidate
      onSubmit={(event) => {
        event.preventDefault();
        if (event.currentTarget.checkValidity()) onSubmit();
        else event.currentTarget.querySelector<HTMLElement>(':is(input, textarea, select):invalid')?.focus();
      }}
    />
  );
}
