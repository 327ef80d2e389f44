import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ReachChoice, ReachSettings } from '../../../platform/address/contract/reach.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import { ActionError, useAction } from '../../../ui/console/parts/action.tsx';
import { Field } from '../../../ui/console/parts/field.tsx';
import { t } from './words.ts';

const faults = ['address', 'https', 'bare'] as const;
const verbatim = { dir: 'ltr', autocomplete: 'off', autocapitalize: 'off', spellcheck: false } as const;

interface Props {
  via: 'origin' | 'relay';
  settings: ReachSettings;
  choose(choice: ReachChoice): Promise<void>;
}

/** Asks for the owner's own address, or for a relay's and its key. */
export function AddressForm({ via, settings: { choice, hasRelayKey, guestOrigin }, choose }: Props): JSX.Element {
  const savedOrigin = via === 'origin' && choice.via === via && choice.origin;
  const savedRelay = via === 'relay' && choice.via === via && choice.url;
  const [address, setAddress] = useState(savedOrigin || savedRelay || '');
  const [key, setKey] = useState('');
  const save = useAction(() => choose(via === 'origin' ? { via, origin: address } : { via, url: address, key }));
  const keyword = save.error instanceof Refusal && save.error.details.fields?.[0]?.keyword;
  const fault = faults.find((known) => known === keyword);
  const keepsKey = hasRelayKey && (!savedRelay || address === savedRelay);

  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        save.run();
      }}
    >
      <Field
        label={t(`${via}.address`)}
        hint={via === 'origin' ? t('origin.hint', { target: `\u2066${guestOrigin}\u2069` }) : undefined}
        error={fault && t(`wrong.${fault}`)}
      >
        {(control) => (
          <input
            {...control}
            {...verbatim}
            required
            inputMode="url"
            placeholder={`https://${via === 'origin' ? 'tools' : 'relay'}.example.com`}
            value={address}
            onInput={({ currentTarget }) => setAddress(currentTarget.value)}
          />
        )}
      </Field>
      {via === 'relay' && (
        <Field label={t('relay.key')} hint={t(keepsKey ? 'relay.key.kept' : 'relay.key.hint')}>
          {(control) => (
            <input
              {...control}
              {...verbatim}
              type="password"
              required={!keepsKey}
              value={key}
              onInput={({ currentTarget }) => setKey(currentTarget.value)}
            />
          )}
        </Field>
      )}
      <div class="row">
        <button type="submit" class="primary" aria-disabled={save.busy}>
          {t(`${via}.use`)}
        </button>
      </div>
      <ActionError error={fault ? undefined : save.error} />
    </form>
  );
}
