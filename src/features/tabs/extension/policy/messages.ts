import type { Language } from '../../../../ui/languages.ts';
import { preferredLanguage } from '../../../../ui/preferred-language.ts';
import type english from '../../locales/en/tab-notices.json';

// A worker cannot load a module later, so it carries these few messages in every language.
const catalogs = import.meta.glob<typeof english>('../../locales/*/tab-notices.json', {
  eager: true,
  import: 'default',
});

export interface Messages {
  language: Language;
  t(key: keyof typeof english, values?: Record<string, string>): string;
}

/** In the language that was chosen on the options page. */
export async function loadMessages(): Promise<Messages> {
  const { language = preferredLanguage() } = await chrome.storage.local.get<{ language?: Language }>('language');
  const catalog = catalogs[`../../locales/${language}/tab-notices.json`] as typeof english;
  return { language, t: (key, values = {}) => catalog[key].replace(/\{(\w+)\}/g, (_, name) => values[name] ?? '') };
}
