import type { JSX } from 'preact';
import { LanguagePicker } from '../../ui/language-picker.tsx';
import { PageHeader, Section } from '../parts/page-header.tsx';
import { PasskeySettings } from '../passkeys/settings.tsx';
import { t } from '../text.ts';
import { BellSettings } from './bell.tsx';
import { CeilingSettings } from './ceilings.tsx';
import { ImageSettings } from './images.tsx';
import { ReachSettings } from './reach.tsx';

export function SettingsPage(): JSX.Element {
  return (
    <>
      <PageHeader title={t('nav.settings')} />
      <ReachSettings />
      <PasskeySettings />
      <BellSettings />
      <CeilingSettings />
      <ImageSettings />
      <Section title={t('language.title')} description={t('language.about')}>
        <div>
          <LanguagePicker />
        </div>
      </Section>
    </>
  );
}
