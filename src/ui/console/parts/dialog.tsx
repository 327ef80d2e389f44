import type { ComponentChildren, JSX } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { t } from '../text.ts';
import { ActionError, useAction } from './action.tsx';
import { CheckedForm } from './checked-form.tsx';

interface DialogProps {
  title: string;
  onClose(): void;
  wide?: boolean;
  children: ComponentChildren;
}

/** Modal for as long as it is rendered. It starts at its `autofocus` element, and gives the focus back. */
export function Dialog({ title, onClose, wide, children }: DialogProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      class={wide ? 'wide' : undefined}
      aria-labelledby={titleId}
      onClose={({ currentTarget }) => currentTarget.isConnected && onClose()}
    >
      <div class="stack">
        <div class="dialog-top">
          <h2 id={titleId}>{title}</h2>
          <button type="button" class="dismiss" aria-label={t('dismiss')} onClick={onClose}>
            ×
          </button>
        </div>
        {children}
      </div>
    </dialog>
  );
}

interface ConfirmProps extends DialogProps {
  /** Names the deed, such as "Close link". */
  confirmLabel: string;
  danger?: boolean;
  /** The dialog closes when this resolves, and shows what it throws. */
  action(): Promise<unknown>;
}

export function ConfirmDialog({ confirmLabel, danger, action, children, ...dialog }: ConfirmProps): JSX.Element {
  const confirm = useAction(async () => {
    await action();
    dialog.onClose();
  });
  return (
    <Dialog {...dialog}>
      {children}
      <ActionError error={confirm.error} />
      <div class="row actions">
        <button type="button" onClick={dialog.onClose}>
          {t('cancel')}
        </button>
        <button
          type="button"
          class={danger ? 'primary destructive' : 'primary'}
          aria-disabled={confirm.busy}
          onClick={() => confirm.run()}
        >
          {confirmLabel}
        </button>
      </div>
    </Dialog>
  );
}

interface FormProps extends DialogProps {
  submitLabel: string;
  /** Closes the dialog itself, as it may end in a question that the owner declines. */
  action(): Promise<unknown>;
}

export function FormDialog({ submitLabel, action, children, ...dialog }: FormProps): JSX.Element {
  const submit = useAction(action);
  return (
    <Dialog {...dialog}>
      <CheckedForm class="stack" onSubmit={submit.run}>
        {children}
        <ActionError error={submit.error} />
        <div class="row actions">
          <button type="button" onClick={dialog.onClose}>
            {t('cancel')}
          </button>
          <button type="submit" class="primary" aria-disabled={submit.busy}>
            {submitLabel}
          </button>
        </div>
      </CheckedForm>
    </Dialog>
  );
}
