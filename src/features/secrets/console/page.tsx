import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { api, useLive } from '../../../ui/console/live.ts';
import { ActionButton } from '../../../ui/console/parts/action.tsx';
import { ConfirmDialog } from '../../../ui/console/parts/dialog.tsx';
import { PageHeader, Section } from '../../../ui/console/parts/page-header.tsx';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
import { SavedSwitch } from '../../../ui/console/parts/saved-switch.tsx';
import { EmptyState, Loaded } from '../../../ui/console/parts/states.tsx';
import { now } from '../../../ui/console/parts/time.tsx';
import { formatRelative } from '../../../ui/format.ts';
import { requestRoutes, secretRoutes } from '../contract/routes.ts';
import { hasExpired, type SecretRequests, type SecretView } from '../contract/secrets.ts';
import { entryText } from '../entry-page/secret-field.tsx';
import { RotateDialog, SecretDialog } from './dialogs.tsx';
import { shared, t } from './text.ts';
import './secrets.css';

const dialogs = ['edit', 'rotate', 'delete'] as const;

export function SecretsPage(): JSX.Element {
  const secrets = useLive(secretRoutes.list);
  const requests = useLive(requestRoutes.list);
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
  const [dialog, setDialog] = useState<(typeof dialogs)[number]>();
  const close = (): void => setDialog(undefined);
  const isExpired = hasExpired(secret, now());
  const use = hosts.length > 0 ? t('use.hosts', { hosts: hosts.join(', ') }) : t('use.commands');
  return (
    <li class="row secret-row">
      <div class="stack tight">
        <div class="row">
          <strong dir="ltr">{name}</strong>
          {isExpired && <span class="badge bad">{t('expired')}</span>}
          {expiresAt !== null && !isExpired && (
            <span class="badge">{t('expires', { time: formatRelative(expiresAt, now()) })}</span>
          )}
          {askEachUse && <span class="badge">{t('ask')}</span>}
        </div>
        <p class="muted">
          {maskOnly ? t('use.none') : use} {!maskedEverywhere && t('short')}
        </p>
      </div>
      <div class="row">
        {dialogs.map((each) => (
          <button
            key={each}
            type="button"
            class={each === 'delete' ? 'small danger' : 'small'}
            aria-label={`${t(each)}: ${name}`}
            onClick={() => setDialog(each)}
          >
            {t(each)}
          </button>
        ))}
      </div>
      {dialog === 'edit' && <SecretDialog secret={secret} onClose={close} />}
      {dialog === 'rotate' && <RotateDialog secret={secret} onClose={close} />}
      {dialog === 'delete' && (
        <ConfirmDialog
          title={`${t('delete')}: ${name}`}
          confirmLabel={t('delete')}
          danger
          action={() => api(secretRoutes.remove, { params: { name } })}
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
                action={() => api(requestRoutes.decline, { params: { name }, query: { agent } })}
              >
                {t('decline')}
              </ActionButton>
            </div>
          </div>
        ))}
      <SavedSwitch checked={fromAnywhere} save={(on) => api(requestRoutes.allowPhones, { body: { fromAnywhere: on } })}>
        {t('phones')}
        <span class="muted aside">{t('phones.hint')}</span>
      </SavedSwitch>
    </Section>
  );
}
