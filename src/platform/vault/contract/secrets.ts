/** `{{secret:NAME}}`, which stands for a value in a command, a request or a server's settings. */
export const secretReference = /\{\{\s*secret:\s*([^{}]*?)\s*\}\}/g;

/** The names in the references of a text, each once. */
export function referencedNames(text: string): string[] {
  return [...new Set(Array.from(text.matchAll(secretReference), ([, name = '']) => name))];
}

export const MARKER_START = '«secret:';
/** Stands for a credential that is not one of the owner's named secrets. */
export const UNNAMED_MARKER = '•••';

/** What an agent reads in place of a secret. */
export function markerFor(name: string): string {
  return `${MARKER_START}${name}»`;
}
