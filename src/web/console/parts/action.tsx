import type { ComponentChildren, JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { explain } from './refusals.ts';

export interface Action<Arguments extends unknown[]> {
  /** Does nothing while the last call is still under way. Never rejects. */
  run(...values: Arguments): Promise<void>;
  busy: boolean;
  error?: unknown;
}

export function useAction<Arguments extends unknown[]>(
  deed: (...values: Arguments) => Promise<unknown>,
): Action<Arguments> {
  const [state, setState] = useState<{ busy: boolean; error?: unknown }>({ busy: false });
  const underWay = useRef(false);
  async function run(...values: Arguments): Promise<void> {
    if (underWay.current) return;
    underWay.current = true;
    setState({ busy: true });
    try {
      await deed(...values);
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error });
    }
    underWay.current = false;
  }
  return { run, ...state };
}

/** Renders nothing without an error. */
export function ActionError({ error }: { error: unknown }): JSX.Element | null {
  if (error === undefined) return null;
  const { summary, detail } = explain(error);
  return (
    <p class="notice bad action-error" role="alert">
      {summary} {detail && <bdi>{detail}</bdi>}
    </p>
  );
}

interface ActionButtonProps {
  action(): Promise<unknown>;
  class?: string;
  disabled?: boolean;
  'aria-label'?: string;
  children: ComponentChildren;
}

/** Busy while its action runs, without losing the focus. A failure appears after it. */
export function ActionButton({ action, ...button }: ActionButtonProps): JSX.Element {
  const { run, busy, error } = useAction(action);
  return (
    <>
      <button type="button" {...button} aria-disabled={busy} onClick={() => run()} />
      <ActionError error={error} />
    </>
  );
}
