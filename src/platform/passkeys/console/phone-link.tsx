import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useLive } from '../../../ui/console/live.ts';
import { Dialog } from '../../../ui/console/parts/dialog.tsx';
import { QrCode } from '../../../ui/console/parts/qr-code.tsx';
import { CopyButton } from '../../../ui/copy-button.tsx';
import { passkeyRoutes } from '../contract/routes.ts';
import { t } from './words.ts';
import './passkeys.css';

/** Shows nothing unless phone approvals are set up. */
export function PhoneLink({ approvalId }: { approvalId: string }): JSX.Element | null {
  const url = useLive(passkeyRoutes.phoneLink, { params: { id: approvalId } }).data?.url;
  const [isShown, setShown] = useState(false);
  if (!url) return null;
  return (
    <>
      <button type="button" class="quiet" onClick={() => setShown(true)}>
        {t('phone.answer')}
      </button>
      {isShown && (
        <Dialog title={t('phone.answer')} onClose={() => setShown(false)}>
          <Scan url={url} />
        </Dialog>
      )}
    </>
  );
}

export function Scan({ url }: { url: string }): JSX.Element {
  return (
    <div class="stack scan">
      <p>{t('phone.scan')}</p>
      <QrCode text={url} />
      <CopyButton text={url} />
    </div>
  );
}
