import type { JSX } from 'preact';
import { chooseLanguage, language, messages } from './i18n.ts';
import { type Language, languages } from './languages.ts';
import type common from './locales/en/common.json';

const t = messages<typeof common>('common');

export function LanguagePicker(): JSX.Element {
  return (
    <select
      class="language-picker"
      aria-label={t('language')}
      value={language.value}
      onChange={({ currentTarget }) => choose(currentTarget)}
    >
      {Object.entries(languages).map(([tag, name]) => (
        <option key={tag} value={tag} lang={tag}>
          {name}
        </option>
      ))}
    </select>
  );
}

/** A language cannot be fetched while offline. The list then goes back to the one on show. */
function choose(list: HTMLSelectElement): void {
  chooseLanguage(list.value as Language).catch(() => {
    list.value = language.value;
  });
}
