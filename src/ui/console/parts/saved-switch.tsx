import type { ComponentChildren, JSX } from 'preact';
import { ActionError, useAction } from './action.tsx';

interface Props {
  /** As the service has it. The box follows this, so a change that fails does not stay in view. */
  checked: boolean;
  save(checked: boolean): Promise<unknown>;
  children: ComponentChildren;
}

export function SavedSwitch({ checked, save, children }: Props): JSX.Element {
  const { run, error } = useAction(save);
  return (
    <>
      <label class="switch">
        <input type="checkbox" checked={checked} onChange={({ currentTarget }) => run(currentTarget.checked)} />
        <span>{children}</span>
      </label>
      <ActionError error={error} />
    </>
  );
}
