import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { Refusal } from '../../../platform/contract/errors.ts';
import { api, useLive } from '../../../ui/console/live.ts';
import { ActionButton, ActionError, useAction } from '../../../ui/console/parts/action.tsx';
import { useEdit, valueText } from '../../../ui/console/parts/edit.ts';
import { Field } from '../../../ui/console/parts/field.tsx';
import { Section } from '../../../ui/console/parts/page-header.tsx';
import { SavedSwitch } from '../../../ui/console/parts/saved-switch.tsx';
import { Loaded } from '../../../ui/console/parts/states.tsx';
import { messages } from '../../../ui/i18n.ts';
import type { ImageSettings as Settings } from '../contract/images.ts';
import { imageRoutes } from '../contract/routes.ts';
import type english from '../locales/en/images.json';

const t = messages<typeof english>('images');

type Name = 'key' | 'address' | 'model';

export function ImageSettings(): JSX.Element {
  const settings = useLive(imageRoutes.settings);
  return (
    <Section title={t('title')} description={t('about')}>
      <Loaded live={settings}>{(saved) => <ImageForm saved={saved} />}</Loaded>
    </Section>
  );
}

function ImageForm({ saved }: { saved: Settings }): JSX.Element {
  const [typed, setTyped] = useState<Partial<Record<Name, string>>>({});
  const [justSaved, setJustSaved] = useState(false);
  const form = useRef<HTMLFormElement>(null);
  const isOn = saved.hasKey || saved.hermesKey;
  const values = { key: '', address: saved.address, model: saved.model, ...typed };

  const edit = useEdit({
    saved: { address: saved.address, model: saved.model },
    isUntouched: Object.keys(typed).length === 0,
    describe: (name, now) => ({ label: t(name as Name), now: valueText(now) }),
    // A key is meant for the address that the owner saw.
    overrides: (changed, other) => changed === 'key' && other === 'address',
  });
  const save = useAction(async () => {
    await edit({ ...typed, key: typed.key || undefined }, (changed, seen) =>
      api(imageRoutes.change, { body: { ...changed, seen } }),
    );
    setTyped({});
    setJustSaved(true);
  });
  const faults = (save.error instanceof Refusal && save.error.details.fields) || [];

  async function turnOff(): Promise<void> {
    await api(imageRoutes.change, { body: { key: null } });
    setJustSaved(false);
    // The button is about to go, and would take the focus with it.
    form.current?.querySelector('input')?.focus();
  }

  function field(name: Name, hint: string | undefined, attributes: object): JSX.Element {
    const fault = faults.find(({ pointer }) => pointer === `/${name}`);
    const error = fault && t(fault.keyword === 'required' ? 'key.again' : `${name}.wrong`);
    return (
      <Field label={t(name)} hint={hint} error={error}>
        {(control) => (
          <input
            {...control}
            {...attributes}
            dir="ltr"
            autocomplete="off"
            spellcheck={false}
            value={values[name]}
            onInput={({ currentTarget }) => {
              setTyped({ ...typed, [name]: currentTarget.value });
              setJustSaved(false);
            }}
          />
        )}
      </Field>
    );
  }

  return (
    <form
      ref={form}
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        save.run();
      }}
    >
      <p class="row" role="status">
        <span class={isOn ? 'badge good' : 'badge'}>{t(isOn ? 'on' : 'off')}</span>
        {justSaved && <span class="muted">{t('saved')}</span>}
      </p>
      {saved.hermesKey !== undefined && (
        <SavedSwitch checked={saved.hermesKey} save={(hermesKey) => api(imageRoutes.change, { body: { hermesKey } })}>
          {t('hermesKey')}
        </SavedSwitch>
      )}
      {field('key', t(saved.hasKey ? 'key.kept' : 'key.hint'), { type: 'password' })}
      <details open={faults.some(({ pointer }) => pointer !== '/key') || undefined}>
        <summary>{t('more')}</summary>
        <div class="stack">
          {field('model', undefined, { type: 'text' })}
          {field('address', t('address.hint'), { type: 'text', inputMode: 'url' })}
        </div>
      </details>
      <div class="row">
        <button type="submit" class="primary" aria-disabled={save.busy}>
          {t('save')}
        </button>
        {saved.hasKey && <ActionButton action={turnOff}>{t('forget')}</ActionButton>}
      </div>
      <ActionError error={save.error && faults.length === 0 ? save.error : undefined} />
    </form>
  );
}
