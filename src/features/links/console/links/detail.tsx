import type { JSX } from 'preact';
import { api } from '../../../../ui/console/live.ts';
import { ActionButton } from '../../../../ui/console/parts/action.tsx';
import { PageHeader, Section } from '../../../../ui/console/parts/page-header.tsx';
import { usePrompt } from '../../../../ui/console/parts/prompt.tsx';
import { RelativeTime } from '../../../../ui/console/parts/time.tsx';
import { hrefOf } from '../../../../ui/console/route.ts';
import { formatDateTime, formatNumber } from '../../../../ui/format.ts';
import { ReachSentence } from '../../../servers/console/confinement/guest-reach.tsx';
import { t as confinementText } from '../../../servers/console/confinement/text.ts';
import { linkLimits } from '../../contract/limits.ts';
import type { Link } from '../../contract/links.ts';
import { linkRoutes } from '../../contract/routes.ts';
import { RunList } from '../activity/run-list.tsx';
import { LinkAddress } from '../share/address.tsx';
import { t } from '../text.ts';
import { CeilingWarning } from './ceiling-warning.tsx';
import { CloseLink, Extend, RotateLink, TopUp } from './dialogs.tsx';
import { LinkNotice } from './notice.tsx';
import { Audience, isOver, RunsUsed, StatusBadge } from './status.tsx';
import { UsageChart } from './usage-chart.tsx';

export function LinkDetail({ link }: { link: Link }): JSX.Element {
  const { ask, prompt } = usePrompt();
  const opener = (LinkDialog: typeof TopUp) => () => ask((close) => <LinkDialog link={link} onClose={close} />);
  const isClosed = link.status === 'closed';
  const toggle = link.status === 'paused' ? 'resume' : 'pause';
  return (
    <>
      <PageHeader
        title={link.title}
        back={{ href: hrefOf('links'), label: t('nav.links') }}
        description={
          <>
            <StatusBadge link={link} /> <Audience link={link} /> · <bdi>{link.toolId}</bdi>
          </>
        }
      >
        {!isOver(link) && (
          <>
            <a class="button" href={link.localUrl} target="_blank" rel="noreferrer">
              {t('link.open')}
            </a>
            <a class="button" href={hrefOf('links', link.id, 'edit')}>
              {t('link.edit')}
            </a>
            <ActionButton action={() => api(linkRoutes[toggle], { params: { id: link.id } })}>
              {t(`link.${toggle}`)}
            </ActionButton>
          </>
        )}
      </PageHeader>
      <LinkNotice link={link} ask={ask} />
      {!isOver(link) && (
        <>
          <CeilingWarning />
          <div class="card">
            <LinkAddress link={link} />
          </div>
          {link.reach && <GuestAccess link={link} />}
        </>
      )}
      <div class="link-columns">
        <Section title={t('terms.limits')}>
          <dl class="facts">
            <dt>{t('terms.runs')}</dt>
            <dd>
              <RunsUsed link={link} />
              {!isClosed && link.runsLimit < linkLimits.runs && (
                <button type="button" class="small" onClick={opener(TopUp)}>
                  {t('link.top_up')}
                </button>
              )}
            </dd>
            <dt>{t('link.expiry')}</dt>
            <dd>
              <span>
                {formatDateTime(link.expiresAt)}
                {!isClosed && (
                  <span class="muted aside">
                    <RelativeTime time={link.expiresAt} />
                  </span>
                )}
              </span>
              {!isClosed && (
                <button type="button" class="small" onClick={opener(Extend)}>
                  {t('link.extend')}
                </button>
              )}
            </dd>
            <dt>{t('terms.rate')}</dt>
            <dd>{link.ratePerMinute > 0 ? formatNumber(link.ratePerMinute) : t('link.no_limit')}</dd>
            <dt>{t('terms.parallel')}</dt>
            <dd>{formatNumber(link.parallel)}</dd>
          </dl>
        </Section>
        <Section title={t('usage.title')}>
          <UsageChart link={link} />
        </Section>
      </div>
      <Section title={t('nav.activity')} description={t('activity.privacy')}>
        <RunList linkId={link.id} />
      </Section>
      {!isClosed && (
        <Section title={t('link.ending')} description={t('link.ending.about')}>
          <div class="row">
            {!isOver(link) && (
              <button type="button" onClick={opener(RotateLink)}>
                {t('link.rotate')}
              </button>
            )}
            <button type="button" class="danger" onClick={opener(CloseLink)}>
              {t('close.yes')}
            </button>
          </div>
        </Section>
      )}
      {prompt}
    </>
  );
}

/** The trial's address is the owner's alone, so it is opened and never shown for copying. */
function GuestAccess({ link }: { link: Link }): JSX.Element {
  return (
    <Section title={confinementText('access')}>
      <ReachSentence reach={link.reach} />
      {link.status === 'active' && (
        <div class="row">
          <button type="button" class="small" onClick={() => window.open(link.trialUrl, '_blank', 'noreferrer')}>
            {confinementText('trial')}
          </button>
          <p class="muted">{confinementText(link.reach?.kind === 'confined' ? 'trial.confined' : 'trial.counts')}</p>
        </div>
      )}
    </Section>
  );
}
