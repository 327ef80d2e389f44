import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { api } from '../../../ui/console/live.ts';
import { ActionError, useAction } from '../../../ui/console/parts/action.tsx';
import { ConfirmDialog, Dialog, FormDialog } from '../../../ui/console/parts/dialog.tsx';
import { Field } from '../../../ui/console/parts/field.tsx';
import { OneLineForm } from '../../../ui/console/parts/one-line-form.tsx';
import { CopyButton } from '../../../ui/copy-button.tsx';
import { limits } from '../../contract/limits.ts';
import { grouped, type KeyPlace, passkeyLimits, type SignRequest, untilAnswered } from '../contract/passkeys.ts';
import { passkeyRoutes, signRoutes } from '../contract/routes.ts';
import { answerWithPasskey, signLinkClient } from './ceremony.ts';
import { Scan } from './phone-link.tsx';
import { t } from './words.ts';

interface Closable {
  onClose(): void;
}

interface AddProps extends Closable {
  place: KeyPlace;
  isFirst: boolean;
  onRecoveryCode(code: string): void;
}

/** A key is made, and then accepted with a signature by one that is already enrolled. */
export function AddDialog({ place, isFirst, onRecoveryCode, onClose }: AddProps): JSX.Element {
  const [name, setName] = useState('');
  const [phoneUrl, setPhoneUrl] = useState<string>();
  const [keyId, setKeyId] = useState<string>();
  const title = t(place === 'phone' ? 'phone.add' : 'add');

  async function accept(id: string): Promise<void> {
    const { recoveryCode } = await api(passkeyRoutes.accept, { params: { id } });
    if (recoveryCode) onRecoveryCode(recoveryCode);
  }

  async function take({ subject }: SignRequest): Promise<void> {
    const offered = subject.type === 'enrolment' ? subject.keyId : undefined;
    if (!offered) return onClose();
    return isFirst ? accept(offered) : setKeyId(offered);
  }

  async function make(): Promise<void> {
    const { url } = await api(passkeyRoutes.invite, { body: { name, place } });
    return place === 'phone' ? setPhoneUrl(url) : take(await answerWithPasskey(signLinkClient(url)));
  }

  if (keyId) {
    return (
      <ConfirmDialog title={title} confirmLabel={t('sign')} action={() => accept(keyId)} onClose={onClose}>
        <p>{t(place === 'phone' ? 'accept.phone' : 'accept')}</p>
        <code class="command" dir="ltr">
          {grouped(keyId)}
        </code>
      </ConfirmDialog>
    );
  }
  if (phoneUrl) {
    return (
      <Dialog title={title} onClose={onClose}>
        <AwaitPhone url={phoneUrl} onAnswer={take} />
      </Dialog>
    );
  }
  return (
    <FormDialog title={title} submitLabel={t('make')} action={make} onClose={onClose}>
      <Field label={t('name')} hint={t('name.hint')}>
        {(control) => (
          <input
            {...control}
            type="text"
            required
            autofocus
            maxLength={passkeyLimits.nameLength}
            value={name}
            onInput={({ currentTarget }) => setName(currentTarget.value)}
          />
        )}
      </Field>
    </FormDialog>
  );
}

function AwaitPhone({ url, onAnswer }: { url: string; onAnswer(request: SignRequest): Promise<void> }): JSX.Element {
  const query = { wait: limits.heldRequestSeconds };
  const { run, error } = useAction(async (signal: AbortSignal) =>
    onAnswer(await untilAnswered(() => signLinkClient(url)(signRoutes.read, { query, signal }))),
  );
  useEffect(() => {
    const leaving = new AbortController();
    run(leaving.signal);
    return () => leaving.abort();
  }, []);
  return error ? <ActionError error={error} /> : <Scan url={url} />;
}

export function RecoveryCodeDialog({ code, onClose }: Closable & { code: string }): JSX.Element {
  return (
    <Dialog title={t('code')} onClose={onClose}>
      <p>{t('code.about')}</p>
      <code class="command" dir="ltr">
        {code}
      </code>
      <div class="row actions">
        <CopyButton text={code} />
        <button type="button" class="primary" onClick={onClose}>
          {t('code.kept')}
        </button>
      </div>
    </Dialog>
  );
}

export function RecoverDialog({ onClose }: Closable): JSX.Element {
  return (
    <Dialog title={t('lost')} onClose={onClose}>
      <OneLineForm
        label={t('code')}
        hint={t('lost.hint')}
        button={t('lost.remove')}
        save={(code) => api(passkeyRoutes.recover, { body: { code } }).then(onClose)}
      />
    </Dialog>
  );
}
