import { messages } from '../../../ui/i18n.ts';
import type english from '../locales/en/secrets.json';

export const t = messages<typeof english>('secrets');
