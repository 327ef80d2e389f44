import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { type SecretRequests, type SecretView, secretPath } from '../../../platform/vault/contract/secrets.ts';
import { api, useLive } from '../../../ui/console/live.ts';
import { ActionButton } from '../../../ui/console/parts/action.tsx';
import { ConfirmDialog } from '../../../ui/console/parts/dialog.tsx';
import { PageHeader, Section } from '../../../ui/console/parts/page-header.tsx';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
import { SavedSwitch } from '../../../ui/console/parts/saved-switch.tsx';
import { EmptyState, Loaded } from '../../../ui/console/parts/states.tsx';
import { now } from '../../../ui/console/parts/time.tsx';
import { t as shared } from '../../../ui/console/text.ts';
import { formatRelative } from '../../../ui/format.ts';
import { entryText } from '../../../ui/secret-field.tsx';
import { RotateDialog, SecretDialog } from './dialogs.tsx';
import { t } from './text.ts';
import './secrets.css';

const deeds = ['edit', 'rotate', 'delete'] as const;

export function SecretsPage(): JSX.Element {
  const secrets = useLive<SecretView[]>('secrets', '/secrets');
  const requests = useLive<SecretRequests>('secrets', '/secret-requests');
  const [isAdding, setIsAdding] = useState(false);
  return (
    <>
      <PageHeader title={shared('nav.secrets')} description={t('about')}>
        <button type="button" class="primary" onClick={() => setIsAdding(true)}>
          {t('add')}
        </button>
      </PageHeader>
      <Loaded live={secrets}>
        {(list) =>
          list.length === 0 ? (
            <EmptyState title={t('none')}>{t('none.hint')}</EmptyState>
          ) : (
            <ul class="rows">
              {list.map((secret) => (
                <SecretRow key={secret.name} secret={secret} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <Loaded live={requests}>{(loaded) => <Requests {...loaded} />}</Loaded>
      {isAdding && <SecretDialog taken={secrets.data?.map(({ name }) => name)} onClose={() => setIsAdding(false)} />}
    </>
  );
}

function SecretRow({ secret }: { secret: SecretView }): JSX.Element {
  const { name, hosts, expiresAt, askEachUse, maskOnly, maskedEverywhere } = secret;
  const [deed, setDeed] = useState<(typeof deeds)[number]>();
  const close = (): void => setDeed(undefined);
  const hasExpired = expiresAt !== null && expiresAt <= now();
  const use = hosts.length > 0 ? t('use.hosts', { hosts: hosts.join(', ') }) : t('use.commands');
  return (
    <li class="row secret-row">
      <div class="stack tight">
        <div class="row">
          <strong dir="ltr">{name}</strong>
          {hasExpired && <span class="badge bad">{t('expired')}</span>}
          {expiresAt !== null && !hasExpired && (
            <span class="badge">{t('expires', { time: formatRelative(expiresAt, now()) })}</span>
          )}
          {askEachUse && <span class="badge">{t('ask')}</span>}
        </div>
        <p class="muted">
          {maskOnly ? t('use.none') : use} {!maskedEverywhere && t('short')}
        </p>
      </div>
      <div class="row">
        {deeds.map((each) => (
          <button
            key={each}
            type="button"
            class={each === 'delete' ? 'small danger' : 'small'}
            aria-label={`${t(each)}: ${name}`}
            onClick={() => setDeed(each)}
          >
            {t(each)}
          </button>
        ))}
      </div>
      {deed === 'edit' && <SecretDialog secret={secret} onClose={close} />}
      {deed === 'rotate' && <RotateDialog secret={secret} onClose={close} />}
      {deed === 'delete' && (
        <ConfirmDialog
          title={`${t('delete')}: ${name}`}
          confirmLabel={t('delete')}
          danger
          action={() => api('DELETE', secretPath(name))}
          onClose={close}
        >
          <p>{t('delete.about')}</p>
        </ConfirmDialog>
      )}
    </li>
  );
}

function Requests({ open, fromAnywhere }: SecretRequests): JSX.Element {
  return (
    <Section title={t('requests')} description={t('requests.about')}>
      {open
        .filter(({ expiresAt }) => expiresAt > now())
        .map(({ name, agent, why, url }) => (
          <div key={url} class="row secret-row">
            <div>
              <strong>{entryText('title', { agent: `\u2068${agent}\u2069`, name })}</strong>
              <p class="muted">
                <Revealed text={why} />
              </p>
            </div>
            <div class="row">
              <a class="button primary small" href={url} target="_blank" rel="noreferrer">
                {t('answer')}
              </a>
              <ActionButton
                class="small"
                action={() => api('DELETE', `/secret-requests/${name}?${new URLSearchParams({ agent })}`)}
              >
                {t('decline')}
              </ActionButton>
            </div>
          </div>
        ))}
      <SavedSwitch checked={fromAnywhere} save={(on) => api('PATCH', '/secret-requests', { fromAnywhere: on })}>
        {t('phones')}
        <span class="muted aside">{t('phones.hint')}</span>
      </SavedSwitch>
    </Section>
  );
}
