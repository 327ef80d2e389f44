import type { JSX } from 'preact';
import type { ReachStatus } from '../../../../platform/address/contract/reach.ts';
import { PageHeader } from '../../../../ui/console/parts/page-header.tsx';
import { Paged } from '../../../../ui/console/parts/paged.tsx';
import { type Ask, usePrompt } from '../../../../ui/console/parts/prompt.tsx';
import { EmptyState } from '../../../../ui/console/parts/states.tsx';
import { now } from '../../../../ui/console/parts/time.tsx';
import { hrefOf, route } from '../../../../ui/console/route.ts';
import { CopyButton } from '../../../../ui/copy-button.tsx';
import { formatDateTime, formatRelative } from '../../../../ui/format.ts';
import type { Link } from '../../contract/links.ts';
import { linkRoutes } from '../../contract/routes.ts';
import { addressToSend, ReachNote, useReach } from '../share/address.tsx';
import { t } from '../text.ts';
import { CeilingWarning } from './ceiling-warning.tsx';
import { CloseLink } from './dialogs.tsx';
import { Audience, isOver, RunsUsed, StatusBadge } from './status.tsx';

export function LinkList(): JSX.Element {
  const show = route.value.query.get('show') === 'ended' ? 'ended' : 'open';
  const reach = useReach();
  const { ask, prompt } = usePrompt();
  const empty = (
    <EmptyState title={t(`links.none.${show}`)}>
      {show === 'open' && (
        <a class="button primary" href={hrefOf('tools')}>
          {t('links.share')}
        </a>
      )}
    </EmptyState>
  );
  return (
    <>
      <PageHeader title={t('nav.links')} description={t('links.about')}>
        <nav class="segments" aria-label={t('links.show')}>
          {(['open', 'ended'] as const).map((choice) => (
            <a key={choice} href={`${hrefOf('links')}?show=${choice}`} aria-current={choice === show}>
              {t(`links.show.${choice}`)}
            </a>
          ))}
        </nav>
      </PageHeader>
      {show === 'open' && <CeilingWarning />}
      <div role="status" class="reach-summary">
        {show === 'open' && reach && reach.state !== 'idle' && <ReachNote reach={reach} />}
      </div>
      <Paged key={show} route={linkRoutes.list} query={{ show }} cursorOf={({ id }) => id} empty={empty}>
        {(links) => (
          <ul class="rows">
            {links.map((link) => (
              <LinkRow key={link.id} link={link} reach={reach} ask={ask} />
            ))}
          </ul>
        )}
      </Paged>
      {prompt}
    </>
  );
}

function LinkRow({ link, reach, ask }: { link: Link; reach?: ReachStatus; ask: Ask }): JSX.Element {
  const address = addressToSend(link, reach);
  return (
    <li class="link-row">
      <div class="link-name">
        <div class="row">
          <a href={hrefOf('links', link.id)}>
            <bdi>{link.title}</bdi>
          </a>
          <StatusBadge link={link} />
        </div>
        <p class="muted">
          <Audience link={link} /> · <bdi>{link.toolId}</bdi>
        </p>
      </div>
      <RunsUsed link={link} />
      <span class="muted" title={formatDateTime(link.expiresAt)}>
        {link.status !== 'closed' &&
          t(isOver(link) ? 'links.expired' : 'links.expires', { when: formatRelative(link.expiresAt, now()) })}
      </span>
      <div class="row actions">
        {address && !isOver(link) && <CopyButton text={address} label={t('address.copy')} />}
        {!isOver(link) && (
          <button
            type="button"
            class="small plain danger"
            onClick={() => ask((close) => <CloseLink link={link} onClose={close} />)}
          >
            {t('link.close')}
          </button>
        )}
      </div>
    </li>
  );
}
