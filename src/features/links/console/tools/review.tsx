import type { JSX } from 'preact';
import { useLive } from '../../../../ui/console/live.ts';
import { PageHeader } from '../../../../ui/console/parts/page-header.tsx';
import { EmptyState, Loaded } from '../../../../ui/console/parts/states.tsx';
import { hrefOf } from '../../../../ui/console/route.ts';
import { heldTools } from '../../../servers/contract/routes.ts';
import { HeldTools } from '../share/held-tools.tsx';
import { t } from '../text.ts';

export function ReviewPage(): JSX.Element {
  const live = useLive(heldTools.list);
  return (
    <>
      <PageHeader
        title={t('review.open')}
        description={t('review.about')}
        back={{ href: hrefOf('tools'), label: t('nav.tools') }}
      />
      <Loaded live={live}>
        {(held) => (held.length > 0 ? <HeldTools held={held} /> : <EmptyState title={t('review.none')} />)}
      </Loaded>
    </>
  );
}
