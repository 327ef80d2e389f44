import { messages } from '../i18n.ts';
import type english from '../locales/en/console.json';

export type TextKey = keyof typeof english;

/** The console's shared messages, with those that a feature adds in a `console.json` of its own. */
export function consoleMessages<Added>(): ReturnType<typeof messages<typeof english & Added>> {
  return messages<typeof english & Added>('console');
}

export const t = consoleMessages();
