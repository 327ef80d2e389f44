import { findAll } from './dom.ts';

const known = new WeakSet<Element>();
const lastValues = new Map<Element, string>();
/** The fields that were given a stored secret. */
export const sealed = new WeakSet<Element>();

/** A field stays a password field when "show password" changes its type, or swaps it for a copy. */
export function isPassword(element: Element | undefined): element is HTMLInputElement {
  if (!(element instanceof HTMLInputElement)) return false;
  const isCopy = (): boolean => element.value !== '' && [...lastValues.values()].includes(element.value);
  const looksLikeOne = (): boolean =>
    /password/i.test(element.getAttribute('autocomplete') ?? '') ||
    /passw(or)?d$/i.test(element.name) ||
    getComputedStyle(element).getPropertyValue('-webkit-text-security') !== 'none';
  const { type } = element;
  // A PIN is often a dotted `tel` or `number`, for the sake of the keypad.
  const mayHide = type === 'text' || type === 'tel' || type === 'number';
  if (type !== 'password' && !known.has(element) && !(mayHide && (isCopy() || looksLikeOne()))) return false;
  known.add(element);
  if (element.value) lastValues.set(element, element.value);
  return true;
}

/** Remembers the password fields. Call it before each action, which may be the one that reveals them. */
export function notePasswords(): void {
  document.querySelectorAll('input[type=password]').forEach(isPassword);
}

export function passwordFields(): HTMLInputElement[] {
  return findAll('input').filter(isPassword);
}

/** Where the arrow keys would pick one of the browser's saved sign-ins. */
export function isSignInField(element: Element | undefined): boolean {
  if (!(element instanceof HTMLInputElement) || !['text', 'email', 'tel'].includes(element.type)) return false;
  return /username|webauthn/.test(element.autocomplete) || [...(element.form?.elements ?? [])].some(isPassword);
}

/** Whether a script of this frame could read a password: here, or in the window that opened this one. */
export function holdsPassword(): boolean {
  const holds = (view: Window): boolean => {
    const frames = Array.from({ length: view.length }, (_none, index) => view[index] as Window);
    // Another origin's window has no prototype to us, and scripts cannot read it either.
    const fields = Object.getPrototypeOf(view)
      ? view.document.querySelectorAll<HTMLInputElement>('[type=password]')
      : [];
    return [...fields].some(({ value }) => value) || frames.some(holds);
  };
  const opener = top?.opener?.top;
  return passwordFields().some(({ value }) => value) || (Boolean(opener) && holds(opener));
}
