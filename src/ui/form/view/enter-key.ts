/** Whether this is the Enter key, and not the end of a composition. Safari shows that only in the key code. */
export function isEnter(event: KeyboardEvent): boolean {
  return event.key === 'Enter' && !event.isComposing && event.keyCode !== 229;
}

/**
 * Enter sends a form only if one box is all there is to fill in, counting what is folded away or can be added.
 * In any other form it could send a half-filled record to a tool that writes.
 */
export function sendIfOnlyField(event: KeyboardEvent): void {
  event.preventDefault();
  const { form } = event.target as HTMLInputElement;
  if (form?.querySelectorAll('input,textarea,[data-entry],.fold').length === 1)
    form.querySelector<HTMLElement>('[type=submit],button:not([type])')?.click();
}
