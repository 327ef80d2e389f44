import type { JSX } from 'preact';
import { PageHeader } from '../parts/page-header.tsx';
import { t } from '../text.ts';

export function ServersPage(): JSX.Element {
  return <PageHeader title={t('nav.servers')} />;
}
