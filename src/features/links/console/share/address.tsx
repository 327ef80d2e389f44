import type { JSX } from 'preact';
import type { ReachStatus } from '../../../../platform/address/contract/reach.ts';
import { useLive } from '../../../../ui/console/live.ts';
import { QrCode } from '../../../../ui/console/parts/qr-code.tsx';
import { hrefOf } from '../../../../ui/console/route.ts';
import { CopyButton } from '../../../../ui/copy-button.tsx';
import { problemText } from '../../../reach/console/words.ts';
import { reachRoutes } from '../../../reach/contract/routes.ts';
import type { Link } from '../../contract/links.ts';
import { t } from '../text.ts';
import './share.css';

export function useReach(): ReachStatus | undefined {
  return useLive(reachRoutes.status).data;
}

/**
 * The address that is worth sending to a link's guests, if there is one now. `Link.url` will not do:
 * while a tunnel opens it is a loopback address, which the owner would take for a public one.
 */
export function addressToSend(link: Link, reach?: ReachStatus): string | undefined {
  if (link.localOnly) return link.localUrl;
  if (!reach?.linkBase || (reach.state !== 'reachable' && !reach.stableLinks)) return undefined;
  return reach.linkBase + new URL(link.localUrl).hash;
}

export function LinkAddress({ link }: { link: Link }): JSX.Element {
  const reach = useReach();
  const address = addressToSend(link, reach);
  const isOpening = !address && (!reach || reach.state === 'opening');
  return (
    <div class="address">
      <div class="stack">
        {address && <AddressBox address={address} label={t('address.label')} copyLabel={t('address.copy')} primary />}
        <div role="status">
          {link.localOnly ? <p class="muted">{t('address.local_only')}</p> : reach && <ReachNote reach={reach} />}
        </div>
        {!address && !isOpening && (
          <div class="stack tight">
            <p class="muted">{t(link.status === 'active' ? 'address.meanwhile' : 'address.local')}</p>
            <AddressBox address={link.localUrl} label={t('address.local')} />
          </div>
        )}
      </div>
      {address && !link.localOnly && <QrCode text={address} />}
      {isOpening && <div class="qr-code pending" />}
    </div>
  );
}

interface BoxProps {
  address: string;
  label: string;
  copyLabel?: string;
  primary?: boolean;
}

function AddressBox({ address, label, copyLabel, primary }: BoxProps): JSX.Element {
  return (
    <div class="address-box">
      <input readOnly dir="ltr" aria-label={label} value={address} onFocus={(event) => event.currentTarget.select()} />
      <CopyButton text={address} label={copyLabel} class={primary ? 'primary' : ''} />
    </div>
  );
}

/** Whether guests elsewhere can reach public links, why not, and for how long the address holds. */
export function ReachNote({ reach: { state, stableLinks, unchecked, problem } }: { reach: ReachStatus }): JSX.Element {
  if (state === 'unreachable') {
    return (
      <p class="notice warn">
        {t('reach.unreachable')} {problem && problemText(problem)} <a href={hrefOf('settings')}>{t('nav.settings')}</a>
      </p>
    );
  }
  if (state !== 'reachable') return <p class="reach-state">{t(`reach.${state}`)}</p>;
  return (
    <>
      <p class={unchecked ? 'reach-state' : 'reach-state good'}>
        {t(unchecked ? 'reach.unchecked' : 'reach.reachable')}
      </p>
      {!stableLinks && (
        <p class="muted">
          {t('reach.temporary')} <a href={hrefOf('settings')}>{t('reach.make_stable')}</a>
        </p>
      )}
    </>
  );
}
