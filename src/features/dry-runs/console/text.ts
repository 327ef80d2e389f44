import type english from '../locales/en/ghost.json';
import { messages } from '../../../ui/i18n.ts';

export const t = messages<typeof english>('ghost');
