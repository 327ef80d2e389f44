import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { t } from '../text.ts';
import { EditConflict } from './edit.ts';
import { explain } from './refusals.ts';
import { Revealed } from './revealed.tsx';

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
  if (error instanceof EditConflict) return <ConflictNotice conflict={error} />;
  const { summary, detail } = explain(error);
  return (
    <p class="notice bad action-error" role="alert">
      {summary} {detail && <bdi>{detail}</bdi>}
    </p>
  );
}

function ConflictNotice({ conflict }: { conflict: EditConflict }): JSX.Element {
  const notice = useRef<HTMLDivElement>(null);
  // Saving again replaces what is listed here, so neither a second Enter nor the rest of a double click may do it.
  useLayoutEffect(() => {
    const form = notice.current?.closest('form');
    const ignoreDoubleClick = (event: MouseEvent): void => {
      if (event.detail > 1) event.preventDefault();
    };
    notice.current?.focus();
    form?.addEventListener('click', ignoreDoubleClick);
    return () => form?.removeEventListener('click', ignoreDoubleClick);
  }, [conflict]);
  return (
    <div ref={notice} class="notice warn action-error stack tight" role="alert" tabIndex={-1}>
      <p>{t('moved')}</p>
      <ul class="moved-parts">
        {conflict.parts.map(({ label, now }) => (
          <li key={label}>
            <strong>
              <Revealed text={label} />
            </strong>{' '}
            <Revealed text={now} />
          </li>
        ))}
      </ul>
      <p>{t('moved.again')}</p>
    </div>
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
