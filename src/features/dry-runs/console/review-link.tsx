import type { JSX } from 'preact';
import type { Slots } from '../../../ui/console/plug-ins.tsx';
import { hrefOf } from '../../../ui/console/route.ts';
import { messages } from '../../../ui/i18n.ts';
import type english from '../locales/en/approvals.json';

const t = messages<typeof english>('approvals');

export function ReviewLink({ approval }: Slots['requestLinks']): JSX.Element {
  return <a href={hrefOf('dry-runs', approval.action.dryRun as string)}>{t('open_review')}</a>;
}
