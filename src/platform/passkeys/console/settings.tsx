import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { api, useLive } from '../../../ui/console/live.ts';
import { ActionButton } from '../../../ui/console/parts/action.tsx';
import { Section } from '../../../ui/console/parts/page-header.tsx';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
import { SavedSwitch } from '../../../ui/console/parts/saved-switch.tsx';
import { Loaded } from '../../../ui/console/parts/states.tsx';
import { now } from '../../../ui/console/parts/time.tsx';
import { formatRelative } from '../../../ui/format.ts';
import type { KeyPlace, Passkey, PasskeyStatus } from '../contract/passkeys.ts';
import { passkeyRoutes } from '../contract/routes.ts';
import { AddDialog, RecoverDialog, RecoveryCodeDialog } from './dialogs.tsx';
import { t } from './words.ts';
import './passkeys.css';

export function PasskeySettings(): JSX.Element {
  const live = useLive(passkeyRoutes.status);
  const [dialog, setDialog] = useState<JSX.Element>();
  const onClose = (): void => setDialog(undefined);
  const showCode = (code: string): void => setDialog(<RecoveryCodeDialog code={code} onClose={onClose} />);
  const add = (place: KeyPlace): void =>
    setDialog(
      <AddDialog place={place} isFirst={!live.data?.keys.length} onRecoveryCode={showCode} onClose={onClose} />,
    );
  const renewCode = async (): Promise<void> => showCode((await api(passkeyRoutes.renewCode)).recoveryCode);

  return (
    <Section title={t('heading')} description={t('about')}>
      <Loaded live={live}>
        {({ keys, phone }) => (
          <>
            {keys.length > 0 && (
              <ul class="rows">
                {keys.map((key) => (
                  <KeyRow key={key.id} passkey={key} />
                ))}
              </ul>
            )}
            <div class="row">
              <button type="button" onClick={() => add('console')}>
                {t('add')}
              </button>
              {keys.length > 0 && (
                <>
                  <ActionButton class="quiet" action={renewCode}>
                    {t('code.renew')}
                  </ActionButton>
                  <button type="button" class="quiet" onClick={() => setDialog(<RecoverDialog onClose={onClose} />)}>
                    {t('lost')}
                  </button>
                </>
              )}
            </div>
            {keys.length > 0 && <PhoneApprovals {...phone} add={() => add('phone')} />}
          </>
        )}
      </Loaded>
      {dialog}
    </Section>
  );
}

function KeyRow({ passkey: { id, name, host, usedAt } }: { passkey: Passkey }): JSX.Element {
  return (
    <li class="row passkey">
      <span>
        <strong>
          <Revealed text={name} />
        </strong>
        <span class="muted aside">
          <bdi>{host}</bdi> · {usedAt ? t('used', { when: formatRelative(usedAt, now()) }) : t('unused')}
        </span>
      </span>
      <ActionButton
        class="small danger"
        aria-label={`${t('remove')}: ${name}`}
        action={() => api(passkeyRoutes.remove, { params: { id } })}
      >
        {t('remove')}
      </ActionButton>
    </li>
  );
}

function PhoneApprovals({ on, origin, add }: PasskeyStatus['phone'] & { add(): void }): JSX.Element {
  return (
    <>
      {(on || origin) && (
        <SavedSwitch checked={on} save={(isOn) => api(passkeyRoutes.setPhone, { body: { on: isOn } })}>
          {t('phone')}
          <span class="muted aside">{t('phone.about')}</span>
        </SavedSwitch>
      )}
      {!origin && <p class="muted">{t('phone.needs')}</p>}
      {on && origin && (
        <div class="row">
          <button type="button" onClick={add}>
            {t('phone.add')}
          </button>
        </div>
      )}
    </>
  );
}
