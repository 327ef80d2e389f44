import { type Language, languages } from './languages.ts';
import { recall } from './storage.ts';

/** The reader's earlier choice, or else the first of the browser's languages that is on offer. */
export function preferredLanguage(): Language {
  const candidates = [recall<string>('language') ?? '', ...navigator.languages.map(withoutRegion)];
  return candidates.find((tag): tag is Language => Object.hasOwn(languages, tag)) ?? 'en';
}

function withoutRegion(tag: string): string {
  const [base = ''] = tag.split('-');
  return base === 'zh' ? `zh-${new Intl.Locale(tag).maximize().script}` : base;
}
