import { messages, optional } from '../../../ui/i18n.ts';
import type english from '../locales/en/passkeys.json';

export const t = messages<typeof english>('passkeys');

/** For keys that are made from data, and so may have no wording. */
export const worded = optional(t);
