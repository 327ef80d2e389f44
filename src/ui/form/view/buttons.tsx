import type { VNode } from 'preact';
import type { Field } from '../model/field.ts';
import { t } from './wording.ts';

/** Tells the fields around a button that their value has changed, as typing would. */
export function announceEdit(element: Element | null): void {
  element?.dispatchEvent(new Event('input', { bubbles: true }));
}

export function AddButton({ label, text, add }: { label: string; text: string; add(): void }): VNode {
  return (
    <button
      type="button"
      class="small add"
      data-entry
      aria-label={`${text}: ${label}`}
      onClick={(event) => {
        announceEdit(event.currentTarget);
        add();
      }}
    >
      {text}
    </button>
  );
}

/** The focus moves to the next row's button, or failing that to the nearest one left. */
export function RemoveButton({ label, remove }: { label: string; remove(): void }): VNode {
  return (
    <button
      type="button"
      class="icon remove"
      aria-label={t('remove', { label })}
      onClick={({ currentTarget: button }) => {
        const row = button.parentElement as HTMLElement;
        const list = row.parentElement as HTMLElement;
        const neighbour = [row.nextElementSibling, row.previousElementSibling]
          .map((each) => each?.querySelector<HTMLElement>(':scope > .remove'))
          .find(Boolean);
        neighbour?.focus();
        remove();
        announceEdit(list);
        if (!neighbour) setTimeout(() => list.querySelector<HTMLElement>(':scope > .add')?.focus());
      }}
    >
      ×
    </button>
  );
}

export function MoreButton({ field: { unfolded }, text }: { field: Field; text: string }): VNode {
  return (
    <button
      type="button"
      class="fold more"
      aria-expanded={unfolded.value}
      onClick={() => (unfolded.value = !unfolded.value)}
    >
      {text}
    </button>
  );
}

export function KeepAsOneButton({ keep }: { keep(): void }): VNode {
  return (
    <button
      type="button"
      class="link"
      onClick={(event) => {
        announceEdit(event.currentTarget);
        keep();
      }}
    >
      {t('keepAsOne')}
    </button>
  );
}
