import type { JSX } from 'preact';
import { LOANS_SHOWN } from '../../../platform/overview/contract/overview.ts';
import { t } from './text.ts';
import { ToolFinder } from './tools/catalog.tsx';

export function ShareFromOverview(): JSX.Element {
  return (
    <>
      <h2 class="overview-heading">{t('links.share')}</h2>
      <ToolFinder shownAtFirst={LOANS_SHOWN} />
    </>
  );
}
