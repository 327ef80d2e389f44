import type { JSX } from 'preact';
import { api, useLive } from '../../../ui/console/live.ts';
import { PageHeader, Section } from '../../../ui/console/parts/page-header.tsx';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
import { SavedSwitch } from '../../../ui/console/parts/saved-switch.tsx';
import { Loaded } from '../../../ui/console/parts/states.tsx';
import { RelativeTime } from '../../../ui/console/parts/time.tsx';
import { hrefOf } from '../../../ui/console/route.ts';
import { Slot } from '../../../ui/console/slot.tsx';
import { t as consoleText } from '../../../ui/console/text.ts';
import { formatNumber } from '../../../ui/format.ts';
import { messages, optional } from '../../../ui/i18n.ts';
import { Asker } from '../../approvals/console/request.tsx';
import { titleOf } from '../../approvals/console/words.ts';
import { approvalRoutes } from '../../approvals/contract/routes.ts';
import { LOANS_SHOWN, type Loan, type Loans } from '../contract/overview.ts';
import { overviewRoutes } from '../contract/routes.ts';
import type english from '../locales/en/overview.json';
import './overview.css';

const t = messages<typeof english>('overview');

export function OverviewPage(): JSX.Element {
  const live = useLive(overviewRoutes.get);
  return (
    <>
      <PageHeader title={consoleText('nav.overview')} description={t('about')}>
        {live.data && (
          <SavedSwitch checked={live.data.paused} save={(paused) => api(overviewRoutes.setPause, { body: { paused } })}>
            {t('pause')}
          </SavedSwitch>
        )}
      </PageHeader>
      <Waiting />
      <Loaded live={live}>{({ loans }) => <Lent loans={loans.filter(({ count }) => count > 0)} />}</Loaded>
      <Slot name="overview" />
    </>
  );
}

/** The style sheet hides it while its list is empty, since only the features know whether they add to that. */
function Waiting(): JSX.Element {
  const pending = useLive(approvalRoutes.list).data ?? [];
  return (
    <div class="waiting">
      <Section title={t('waiting')}>
        <ul class="loans">
          {pending.slice(0, LOANS_SHOWN).map((approval) => (
            <li key={approval.id}>
              <a href={hrefOf('approvals')}>
                <Revealed text={titleOf(approval)} />
              </a>
              <span class="muted">
                <Asker approval={approval} />
              </span>
            </li>
          ))}
          <Slot name="waiting" />
        </ul>
        {pending.length > LOANS_SHOWN && <a href={hrefOf('approvals')}>{t('all', { count: pending.length })}</a>}
      </Section>
    </div>
  );
}

function Lent({ loans }: { loans: Loans[] }): JSX.Element {
  if (loans.length === 0) return <p class="notice">{t('none')}</p>;
  return (
    <div class="lent">
      {loans.map(({ kind, count, newest }) => (
        <Section key={kind} title={`${optional(t)(`kind.${kind}`) ?? kind} · ${formatNumber(count)}`}>
          <ul class="loans">
            {newest.map((loan) => (
              <LoanRow key={`${loan.page} ${loan.name}`} loan={loan} />
            ))}
          </ul>
          {newest[0] && count > newest.length && (
            <a href={hrefOf(newest[0].page[0] as string)}>{t('all', { count })}</a>
          )}
        </Section>
      ))}
    </div>
  );
}

function LoanRow({ loan: { name, holder, until, page } }: { loan: Loan }): JSX.Element {
  return (
    <li>
      <a href={hrefOf(...(page as [string]))}>
        <Revealed text={name} />
      </a>
      <span class="muted">
        {holder && <Revealed text={holder} />}
        {holder && until && ' · '}
        {until && (
          <>
            {t('ends')} <RelativeTime time={until} />
          </>
        )}
      </span>
    </li>
  );
}
