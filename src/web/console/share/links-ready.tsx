import type { JSX } from 'preact';
import type { InputOutline } from '../../../protocol/inputs.ts';
import type { Link } from '../../../protocol/links.ts';
import { CopyButton } from '../../ui/copy-button.tsx';
import { formatDateTime } from '../../ui/format.ts';
import { Dialog } from '../parts/dialog.tsx';
import { hrefOf } from '../route.ts';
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
  const [first] = links;
  const isNamed = first.holder !== undefined;
  return (
    <Dialog title={t('ready.title', { count: links.length })} onClose={onClose} wide>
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
      {isNamed ? <NamedLinks links={links} /> : <LinkAddress link={first} />}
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
