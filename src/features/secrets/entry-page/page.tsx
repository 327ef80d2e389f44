import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Client } from '../../../platform/contract/client.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import { formatDateTime } from '../../../ui/format.ts';
import { LanguagePicker } from '../../../ui/language-picker.tsx';
import { entryRoutes } from '../contract/routes.ts';
import { seal } from '../contract/sealing.ts';
import type { SecretRequest } from '../contract/secrets.ts';
import { SecretField, entryText as t } from './secret-field.tsx';

type Ending = 'saved' | 'gone' | 'unreachable';

const endingOf = (error: unknown): Ending =>
  error instanceof Refusal && error.status === 404 ? 'gone' : 'unreachable';

export function SecretPage({ api }: { api: Client }): JSX.Element {
  const [state, setState] = useState<SecretRequest | Ending>();
  useEffect(() => void api(entryRoutes.show).catch(endingOf).then(setState), [api]);
  return (
    <main class="secret-page">
      {typeof state === 'object' && <RequestForm request={state} api={api} onEnd={setState} />}
      {typeof state === 'string' && (
        <div class="card stack" role="status">
          <h1>{t(state)}</h1>
          <p>{t(`${state}.help`)}</p>
        </div>
      )}
      <LanguagePicker />
    </main>
  );
}

function RequestForm({
  request,
  api,
  onEnd,
}: {
  request: SecretRequest;
  api: Client;
  onEnd(ending: Ending): void;
}): JSX.Element {
  const { name, agent, why, hosts, replaces, expiresAt, publicKey } = request;
  const value = useSignal('');
  const [sending, setSending] = useState<'busy' | 'failed'>();

  async function send(): Promise<void> {
    setSending('busy');
    try {
      await api(entryRoutes.answer, { body: await seal(value.value, publicKey) });
      onEnd('saved');
    } catch (error) {
      if (endingOf(error) === 'gone') onEnd('gone');
      else setSending('failed');
    }
  }

  return (
    <form
      class="card stack"
      noValidate
      onSubmit={(event) => {
        event.preventDefault();
        if (sending !== 'busy' && event.currentTarget.checkValidity()) void send();
      }}
    >
      <h1>{t('title', { agent: `\u2068${agent}\u2069`, name })}</h1>
      <div>
        <p class="muted">{t('why')}</p>
        <blockquote dir="auto">{why}</blockquote>
      </div>
      <p>{hosts.length > 0 ? t('for.hosts', { hosts: hosts.join(', ') }) : t('for.commands')}</p>
      {replaces && <p class="notice warn">{t('replaces')}</p>}
      <SecretField value={value} autofocus />
      {sending === 'failed' && (
        <p class="notice bad" role="alert">
          {t('unreachable.help')}
        </p>
      )}
      <button type="submit" class="primary" aria-disabled={sending === 'busy'}>
        {t('send')}
      </button>
      <p class="muted">{t('footnote', { time: formatDateTime(expiresAt) })}</p>
    </form>
  );
}
