import type { JSX } from 'preact';
import { PageHeader, Section } from '../../ui/console/parts/page-header.tsx';
import { AllAtOnce, Slot } from '../../ui/console/slot.tsx';
import { t } from '../../ui/console/text.ts';
import { LanguagePicker } from '../../ui/language-picker.tsx';

export function SettingsPage(): JSX.Element {
  return (
    <>
      <PageHeader title={t('nav.settings')} />
      <AllAtOnce>
        <Slot name="settings" />
        <Section title={t('language.title')} description={t('language.about')}>
          <div>
            <LanguagePicker />
          </div>
        </Section>
      </AllAtOnce>
    </>
  );
}
