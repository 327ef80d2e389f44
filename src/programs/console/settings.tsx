import type { JSX } from 'preact';
import { LanguagePicker } from '../../ui/language-picker.tsx';
import { PageHeader, Section } from '../../ui/console/parts/page-header.tsx';
import { PasskeySettings } from '../../platform/passkeys/console/settings.tsx';
import { t } from '../../ui/console/text.ts';
import { BellSettings } from '../../features/bell/console/settings.tsx';
import { CeilingSettings } from '../../features/links/console/ceilings.tsx';
import { ImageSettings } from '../../features/images/console/settings.tsx';
import { ReachSettings } from '../../features/reach/console/settings.tsx';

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
