import type english from '../../locales/en/passkeys.json';
import { messages } from '../../ui/i18n.ts';

export const t = messages<typeof english>('passkeys');

/** For keys that are made from data, and so may have no wording. */
export function worded(key: string): string | undefined {
  const text = t(key as keyof typeof english);
  return text === key ? undefined : text;
}
