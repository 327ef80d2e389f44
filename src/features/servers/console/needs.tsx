import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { api } from '../../../ui/console/live.ts';
import { ActionButton, ActionError, useAction } from '../../../ui/console/parts/action.tsx';
import { ConfirmDialog } from '../../../ui/console/parts/dialog.tsx';
import { Diff } from '../../../ui/console/parts/diff.tsx';
import { Field } from '../../../ui/console/parts/field.tsx';
import { servers } from '../contract/routes.ts';
import type { LaunchChange, MissingValue, ServerView } from '../contract/servers.ts';
import { shared, t } from './text.ts';

/** What keeps a server from running, with the way to put it right. */
export function ServerNeed({ server }: { server: ServerView }): JSX.Element | null {
  const { name } = server;
  switch (server.state) {
    case 'failed':
      return (
        <p class="notice bad">
          <bdi>{server.problem}</bdi> {server.retryAt && t('retrying')}
        </p>
      );
    case 'needs_input':
      return <MissingValues name={name} missing={server.missing} />;
    case 'needs_approval':
      return <Approval name={name} change={server.change} />;
    case 'needs_sign_in':
      return (
        <div class="notice warn row">
          <p>{t('sign_in.about')}</p>
          <ActionButton class="primary small" action={() => signIn(name)}>
            {t('sign_in')}
          </ActionButton>
        </div>
      );
    default:
      return null;
  }
}

async function signIn(name: string): Promise<void> {
  // A browser allows a new tab only during the click, before the address is known.
  const tab = window.open();
  if (tab) tab.opener = null;
  try {
    const { url } = await api(servers.signIn, { params: { name } });
    (tab ?? window).location.href = url;
  } catch (error) {
    tab?.close();
    throw error;
  }
}

function Approval({ name, change }: { name: string; change: LaunchChange }): JSX.Element {
  // The change is kept as it was opened, so that a click cannot approve a later one.
  const [shown, setShown] = useState<LaunchChange>();
  return (
    <>
      <div class="notice warn row">
        <p>{t('approval.about')}</p>
        <button type="button" class="primary small" onClick={() => setShown(change)}>
          {shared('review.open')}
        </button>
      </div>
      {shown && (
        <ConfirmDialog
          wide
          title={shared('review.open')}
          confirmLabel={t('approval.approve')}
          action={() => api(servers.approve, { params: { name }, body: { fingerprint: shown.fingerprint } })}
          onClose={() => setShown(undefined)}
        >
          <p>{t('approval.warning')}</p>
          <Diff before={shown.before} after={shown.after} />
        </ConfirmDialog>
      )}
    </>
  );
}

function MissingValues({ name: server, missing }: { name: string; missing: MissingValue[] }): JSX.Element {
  const save = useAction((form: HTMLFormElement) => {
    const values = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
    return api(servers.supply, { params: { name: server }, body: { values: Object.fromEntries(values) } });
  });
  return (
    <form
      class="stack missing-values"
      onSubmit={(event) => {
        event.preventDefault();
        void save.run(event.currentTarget);
      }}
    >
      <p>{t('missing.about')}</p>
      {missing.map(({ kind, name, description }) => (
        <Field key={name} label={name} hint={kind === 'variable' ? t('missing.variable') : description}>
          {(control) => <input {...control} name={name} type="password" dir="ltr" autocomplete="off" required />}
        </Field>
      ))}
      <div class="row">
        <button type="submit" class="primary small" aria-disabled={save.busy}>
          {t('missing.save')}
        </button>
        <ActionError error={save.error} />
      </div>
    </form>
  );
}
