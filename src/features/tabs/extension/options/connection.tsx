import type { JSX, TargetedSubmitEvent } from 'preact';
import { useState } from 'preact/hooks';
import { Field } from '../../../../ui/console/parts/field.tsx';
import { Card } from '../../console/rules/controls.tsx';
import { type ConnectionStatus, changePairing, type PairingOutcome } from '../pairing.ts';
import { t } from './page.ts';

const tones = { unpaired: 'badge', connected: 'badge good', unreachable: 'badge warn', rejected: 'badge bad' };

export function Connection({ state, address }: ConnectionStatus): JSX.Element {
  const [failure, setFailure] = useState<Exclude<PairingOutcome, 'connected' | 'unpaired'>>();
  const needsCode = state === 'unpaired' || state === 'rejected';

  async function submit(event: TargetedSubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const typed = Object.fromEntries(new FormData(event.currentTarget)) as Record<'address' | 'code' | 'name', string>;
    setFailure(undefined);
    const outcome = await changePairing({ type: typed.code ? 'pair' : 'move', ...typed });
    // After a move, the state says how it went.
    if (outcome === 'bad-address' || (typed.code && (outcome === 'rejected' || outcome === 'unreachable'))) {
      setFailure(outcome);
    }
  }

  const form = (
    <form class="stack" onSubmit={submit}>
      <Field label={t('address')} hint={t('address.hint')}>
        {(control) => <input {...control} key={address} name="address" dir="ltr" required defaultValue={address} />}
      </Field>
      {needsCode && (
        <>
          <Field label={t('code')} hint={t('code.hint')}>
            {(control) => (
              <input {...control} name="code" dir="ltr" autocomplete="off" required={state === 'unpaired'} />
            )}
          </Field>
          <Field label={t('name')}>{(control) => <input {...control} name="name" autocomplete="off" />}</Field>
        </>
      )}
      {failure && (
        <p class="notice bad" role="alert">
          {t(`failure.${failure}`)}
        </p>
      )}
      <div class="row">
        <button type="submit" class={needsCode ? 'primary' : undefined}>
          {t(needsCode ? 'pair' : 'save')}
        </button>
        {state !== 'unpaired' && (
          <button type="button" class="danger" onClick={() => changePairing({ type: 'unpair' })}>
            {t('unpair')}
          </button>
        )}
      </div>
    </form>
  );

  return (
    <Card title={t('connection')}>
      <p role="status">
        <span class={tones[state]}>{t(`state.${state}`)}</span>
      </p>
      {state === 'connected' ? (
        <details>
          <summary>{t('change')}</summary>
          {form}
        </details>
      ) : (
        form
      )}
    </Card>
  );
}
