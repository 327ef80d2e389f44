import loaders, { type Catalog } from 'virtual:catalogs';
import { batch, signal } from '@preact/signals';
import type { Language } from './languages.ts';
import { preferredLanguage } from './preferred-language.ts';
import { remember } from './storage.ts';

export const language = signal<Language>('en');
const catalog = signal<Catalog>({});

/** The messages of one file under `locales/`. A component that uses one follows the language. */
export function messages<Area>(
  area: string,
): (key: keyof Area & string, values?: Record<string, string | number>) => string {
  return (key, values = {}) => catalog.value[area]?.[key]?.(values) ?? key;
}

/** For keys that are made from data, and that an area may lack. */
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
