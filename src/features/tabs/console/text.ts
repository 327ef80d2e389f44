import { messages } from '../../../ui/i18n.ts';
import type english from '../locales/en/tabs.json';

export const t = messages<typeof english>('tabs');
