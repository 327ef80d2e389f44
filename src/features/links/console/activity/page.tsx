import type { JSX } from 'preact';
import { PageHeader } from '../../../../ui/console/parts/page-header.tsx';
import { t } from '../text.ts';
import { RunList } from './run-list.tsx';

export function ActivityPage(): JSX.Element {
  return (
    <>
      <PageHeader title={t('nav.activity')} description={t('activity.privacy')} />
      <RunList />
    </>
  );
}
