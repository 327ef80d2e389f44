import { messages } from '../../../ui/i18n.ts';
import type guest from '../locales/en/guest.json';

export type Word = keyof typeof guest;

export const t = messages<typeof guest>('guest');

/** The message for a code that the service sent, if this page has one. */
export function wordFor(kind: 'refusal' | 'error' | 'reason', code = ''): string | undefined {
  const key = `${kind}.${code}` as Word;
  return t(key) === key ? undefined : t(key);
}
