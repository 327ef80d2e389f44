import { effect, signal } from '@preact/signals';

export const pageTitle = signal('');
/** How many things wait for the owner beside approvals, by the feature that counts them. */
export const alsoWaiting = signal<Record<string, number>>({});
/** Shown before the title, unless it is 0. */
export const titleCount = signal(0);

effect(() => {
  const name = [pageTitle.value, 'Sharelet'].filter(Boolean).join(' · ');
  document.title = titleCount.value > 0 ? `(${titleCount.value}) ${name}` : name;
});
