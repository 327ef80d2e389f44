import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { approvalRoutes } from '../../platform/approvals/contract/routes.ts';
import { useLive } from '../../ui/console/live.ts';
import { Loading } from '../../ui/console/parts/states.tsx';
import { type Page, pages } from '../../ui/console/plug-ins.tsx';
import { hrefOf, route } from '../../ui/console/route.ts';
import { sessionStatus } from '../../ui/console/session.ts';
import { Lazy, Slot } from '../../ui/console/slot.tsx';
import { type TextKey, t } from '../../ui/console/text.ts';
import { formatNumber } from '../../ui/format.ts';
import { Gate } from './gate.tsx';
import { PausedBanner } from './paused-banner.tsx';

export function App(): JSX.Element {
  if (sessionStatus.value !== 'inside') return <Gate status={sessionStatus.value} />;
  const current = pages().find(({ id }) => id === route.value.page) ?? (pages()[0] as Page);
  return (
    <div class="console">
      <Sidebar current={current} />
      <Slot name="background" />
      <main>
        <PausedBanner />
        <Lazy key={current.id} load={current.load} props={{}} meanwhile={<Loading />} />
      </main>
    </div>
  );
}

/** On a narrow screen the pages fold behind one button, however many there are. */
function Sidebar({ current }: { current: Page }): JSX.Element {
  const [open, setOpen] = useState(false);
  const count = useLive(approvalRoutes.list).data?.length ?? 0;
  const waiting = count > 0 && (
    <span class="count" role="img" aria-label={t('nav.waiting', { count })}>
      {formatNumber(count)}
    </span>
  );
  return (
    <header class="sidebar">
      <span class="brand">Sharelet</span>
      <button type="button" class="small menu" aria-expanded={open} onClick={() => setOpen(!open)}>
        {t('nav.menu')}
        {waiting}
      </button>
      <nav aria-label={t('nav.label')}>
        {pages().map(({ id }) => (
          <a
            key={id}
            href={hrefOf(id)}
            aria-current={id === current.id ? 'page' : undefined}
            onClick={() => setOpen(false)}
          >
            {t(`nav.${id}` as TextKey)}
            {id === 'approvals' && waiting}
          </a>
        ))}
      </nav>
    </header>
  );
}
