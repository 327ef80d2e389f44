import loaders, { type Catalog } from 'virtual:catalogs';
import { batch, signal } from '@preact/signals';
import type { Language } from './languages.ts';
import { preferredLanguage } from './preferred-language.ts';
import { remember } from './storage.ts';

/** The language on show. A component that reads it is drawn again when it changes. */
export const language = signal<Language>('en');
const catalog = signal<Catalog>({});

/** Looks up messages in one area: all the files of that name under `locales/`. An unknown key gives itself. */
export function messages<Area>(
  area: string,
): (key: keyof Area & string, values?: Record<string, string | number>) => string {
  return (key, values = {}) => catalog.value[area]?.[key]?.(values) ?? key;
}

/** Makes a lookup give undefined for an unknown key. It suits keys that are built from data. */
export function optional(
  t: (key: never, values?: Record<string, string | number>) => string,
): (key: string, values?: Record<string, string | number>) => string | undefined {
  return (key, values) => {
    const text = t(key as never, values);
    return text === key ? undefined : text;
  };
}

/** Await this before the first render. */
export function loadPreferredLanguage(): Promise<void> {
  return load(preferredLanguage());
}

/** Switches the page to a language, and remembers the choice. */
export async function chooseLanguage(tag: Language): Promise<void> {
  await load(tag);
  remember('language', tag);
}

async function load(tag: Language): Promise<void> {
  const loaded = await loaders[tag]();
  document.documentElement.lang = tag;
  document.documentElement.dir = tag === 'ar' ? 'rtl' : 'ltr';
  batch(() => {
    catalog.value = loaded.default;
    language.value = tag;
  });
}
