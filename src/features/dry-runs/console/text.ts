import { messages } from '../../../ui/i18n.ts';
import type english from '../locales/en/ghost.json';

export const t = messages<typeof english>('ghost');
