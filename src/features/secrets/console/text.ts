import { consoleMessages } from '../../../ui/console/text.ts';
import { messages } from '../../../ui/i18n.ts';
import type added from '../locales/en/console.json';
import type english from '../locales/en/secrets.json';

export const t = messages<typeof english>('secrets');
export const shared = consoleMessages<typeof added>();
