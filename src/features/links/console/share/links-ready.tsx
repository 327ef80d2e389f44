import type { JSX } from 'preact';
import { useLive } from '../../../../ui/console/live.ts';
import { Dialog } from '../../../../ui/console/parts/dialog.tsx';
import { hrefOf } from '../../../../ui/console/route.ts';
import { CopyButton } from '../../../../ui/copy-button.tsx';
import { formatDateTime } from '../../../../ui/format.ts';
import { ReachSentence } from '../../../servers/console/confinement/guest-reach.tsx';
import { useServerOf } from '../../../servers/console/confinement/server.ts';
import { t as confinementText } from '../../../servers/console/confinement/text.ts';
import type { InputOutline } from '../../contract/inputs.ts';
import type { Link } from '../../contract/links.ts';
import { linkRoutes } from '../../contract/routes.ts';
import { confinedFailure, LinkTrouble } from '../links/trouble.tsx';
import { t } from '../text.ts';
import { addressToSend, LinkAddress, ReachNote, useReach } from './address.tsx';
import { LeftOutNote } from './left-out-note.tsx';

interface Props {
  /** One link, or one for each named person. */
  links: [Link, ...Link[]];
  leftOut: InputOutline[];
  onClose(): void;
}

export function LinksReady({ links, leftOut, onClose }: Props): JSX.Element {
  // Its server starts confined only now, and the owner may lift a hold from here.
  const first = useLive(linkRoutes.get, { params: { id: links[0].id } }).data ?? links[0];
  const server = useServerOf(first.toolId);
  const isStuck = first.confinementHold || confinedFailure({ link: first, server }) !== undefined;
  const count = { count: links.length };
  const isNamed = first.holder !== undefined;
  return (
    <Dialog title={isStuck ? confinementText('stuck.title', count) : t('ready.title', count)} onClose={onClose} wide>
      <p>
        <strong>
          <bdi>{first.title}</bdi>
        </strong>
        <br />
        <span class="muted">
          {t(isNamed ? 'ready.terms_each' : 'ready.terms', {
            runs: first.runsLimit,
            date: formatDateTime(first.expiresAt),
          })}
        </span>
      </p>
      <LinkTrouble link={first} server={server} />
      {isNamed ? <NamedLinks links={links} /> : <LinkAddress link={first} />}
      <ReachSentence reach={first.reach} />
      <LeftOutNote inputs={leftOut} />
      <div class="row actions">
        <a class="button plain" href={isNamed ? hrefOf('links') : hrefOf('links', first.id)}>
          {t('ready.manage')}
        </a>
        <button type="button" onClick={onClose}>
          {t('done')}
        </button>
      </div>
    </Dialog>
  );
}

function NamedLinks({ links }: Pick<Props, 'links'>): JSX.Element {
  const reach = useReach();
  const rows = links.map((link) => ({ link, address: addressToSend(link, reach) }));
  return (
    <>
      <div role="status">
        {links[0].localOnly ? <p class="muted">{t('address.local_only')}</p> : reach && <ReachNote reach={reach} />}
      </div>
      <ul class="rows named-links">
        {rows.map(({ link, address }) => (
          <li key={link.id}>
            <a href={hrefOf('links', link.id)}>
              <bdi>{link.holder}</bdi>
            </a>
            {address && <CopyButton text={address} label={t('address.copy')} />}
          </li>
        ))}
      </ul>
      {rows[0]?.address && (
        <CopyButton
          class="primary"
          label={t('ready.copy_all')}
          text={() => rows.map(({ link, address }) => `${link.holder}: ${address}`).join('\n')}
        />
      )}
    </>
  );
}
