import type { JSX } from 'preact';
import { ToolFinder } from '../../../features/links/console/tools/catalog.tsx';
import type { SecretRequests } from '../../../features/secrets/contract/secrets.ts';
import { entryText } from '../../../features/secrets/entry-page/secret-field.tsx';
import { api, useLive } from '../../../ui/console/live.ts';
import { PageHeader, Section } from '../../../ui/console/parts/page-header.tsx';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
import { SavedSwitch } from '../../../ui/console/parts/saved-switch.tsx';
import { Loaded } from '../../../ui/console/parts/states.tsx';
import { now, RelativeTime } from '../../../ui/console/parts/time.tsx';
import { hrefOf } from '../../../ui/console/route.ts';
import { t as consoleText } from '../../../ui/console/text.ts';
import { formatNumber } from '../../../ui/format.ts';
import { messages } from '../../../ui/i18n.ts';
import { Asker } from '../../approvals/console/request.tsx';
import { titleOf } from '../../approvals/console/words.ts';
import { approvalRoutes } from '../../approvals/contract/routes.ts';
import { LOANS_SHOWN, type Loan, type LoanKind, type Loans } from '../contract/overview.ts';
import { overviewRoutes } from '../contract/routes.ts';
import type english from '../locales/en/overview.json';
import './overview.css';

const t = messages<typeof english>('overview');
const pageOf: Record<LoanKind, string> = {
  link: 'links',
  server: 'agents',
  secret: 'secrets',
  folder: 'dry-runs',
  tab: 'tabs',
};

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
      <h2 class="overview-share">{consoleText('links.share')}</h2>
      <ToolFinder shownAtFirst={LOANS_SHOWN} />
    </>
  );
}

function Waiting(): JSX.Element | null {
  const pending = useLive(approvalRoutes.list).data ?? [];
  const requests = useLive<SecretRequests>('secrets', '/secret-requests').data?.open ?? [];
  const wanted = requests.filter(({ expiresAt }) => expiresAt > now());
  if (pending.length + wanted.length === 0) return null;
  return (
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
        {wanted.slice(0, LOANS_SHOWN).map(({ url, agent, name }) => (
          <li key={url}>
            <a href={hrefOf('secrets')}>{entryText('title', { agent: `\u2068${agent}\u2069`, name })}</a>
          </li>
        ))}
      </ul>
      {pending.length > LOANS_SHOWN && <a href={hrefOf('approvals')}>{t('all', { count: pending.length })}</a>}
    </Section>
  );
}

function Lent({ loans }: { loans: Loans[] }): JSX.Element {
  if (loans.length === 0) return <p class="notice">{t('none')}</p>;
  return (
    <div class="lent">
      {loans.map(({ kind, count, newest }) => (
        <Section key={kind} title={`${t(`kind.${kind}`)} · ${formatNumber(count)}`}>
          <ul class="loans">
            {newest.map((loan) => (
              <LoanRow key={`${loan.page} ${loan.name}`} loan={loan} />
            ))}
          </ul>
          {count > newest.length && <a href={hrefOf(pageOf[kind])}>{t('all', { count })}</a>}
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
