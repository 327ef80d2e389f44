import loaders, { type Catalog } from 'virtual:catalogs';
import { batch, signal } from '@preact/signals';
import { type Language, languages } from './languages.ts';
import { recall, remember } from './storage.ts';

export const language = signal<Language>('en');
const catalog = signal<Catalog>({});

/** The messages of one file under `locales/`. A component that uses one follows the language. */
export function messages<Area>(
  area: string,
): (key: keyof Area & string, values?: Record<string, string | number>) => string {
  return (key, values = {}) => catalog.value[area]?.[key]?.(values) ?? key;
}

/** Await this before the first render. */
export function loadPreferredLanguage(): Promise<void> {
  const wishes = [recall<string>('language') ?? '', ...navigator.languages.map(withoutRegion)];
  return load(wishes.find((tag): tag is Language => Object.hasOwn(languages, tag)) ?? 'en');
}

export function chooseLanguage(tag: Language): Promise<void> {
  remember('language', tag);
  return load(tag);
}

function withoutRegion(tag: string): string {
  const { language: base, script } = new Intl.Locale(tag).maximize();
  return base === 'zh' ? `zh-${script}` : base;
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
