import { messages } from '../../../ui/i18n.ts';
import type english from '../locales/en/passkeys.json';

export const t = messages<typeof english>('passkeys');
