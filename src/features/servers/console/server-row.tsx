import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { api } from '../../../ui/console/live.ts';
import { ActionButton } from '../../../ui/console/parts/action.tsx';
import { ConfirmDialog } from '../../../ui/console/parts/dialog.tsx';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
import { hrefOf } from '../../../ui/console/route.ts';
import { servers } from '../contract/routes.ts';
import type { ServerState, ServerView } from '../contract/servers.ts';
import { AllowancesDialog } from './confinement/allowances-dialog.tsx';
import { BlockedNotice } from './confinement/blocked.tsx';
import { HoldNotice } from './confinement/hold.tsx';
import { t as confinementText } from './confinement/text.ts';
import { LogDialog } from './log-dialog.tsx';
import { ServerNeed } from './needs.tsx';
import { shared, t } from './text.ts';

const tones: Record<ServerState, string> = {
  idle: '',
  starting: '',
  ready: 'good',
  failed: 'bad',
  needs_input: 'warn',
  needs_approval: 'warn',
  needs_sign_in: 'warn',
};

export function ServerRow({ server }: { server: ServerView }): JSX.Element {
  const { name, state, source, target, file, tools, heldTools, signedIn, allowances, hold } = server;
  const [dialog, setDialog] = useState<'log' | 'remove' | 'access'>();
  const close = (): void => setDialog(undefined);
  const params = { name };
  const labelled = (label: string) => ({ class: 'small', 'aria-label': `${label}: ${name}`, children: label });
  return (
    <li class="server">
      <div class="server-facts">
        <div class="row">
          <strong>
            <Revealed text={name} />
          </strong>
          <span class={`badge ${tones[state]}`} role="status">
            {t(`state.${state}`)}
          </span>
          {source === 'hermes' && <span class="badge">Hermes</span>}
          {tools > 0 && <span class="muted">{t('tools', { count: tools })}</span>}
        </div>
        {target && <Launch text={target} />}
        {file && <Launch text={file} />}
        <ServerMode server={server} />
      </div>
      <div class="row">
        {allowances && server.confinement !== 'remote' && (
          <button type="button" {...labelled(confinementText('access'))} onClick={() => setDialog('access')} />
        )}
        <button type="button" {...labelled(t('log'))} onClick={() => setDialog('log')} />
        {signedIn && <ActionButton {...labelled(t('sign_out'))} action={() => api(servers.signOut, { params })} />}
        {source !== 'pack' && (
          <ActionButton {...labelled(t('reconnect'))} action={() => api(servers.reconnect, { params })} />
        )}
        {source !== 'pack' && source !== 'hermes' && (
          <button type="button" {...labelled(t('remove'))} class="small danger" onClick={() => setDialog('remove')} />
        )}
      </div>
      <ServerNeed server={server} />
      {hold && 'paths' in hold && <HoldNotice server={name} hold={hold} />}
      <BlockedNotice server={server} />
      {heldTools > 0 && (
        <p class="notice warn">
          {t('held', { count: heldTools })} <a href={hrefOf('tools', 'review')}>{shared('review.open')}</a>
        </p>
      )}
      {dialog === 'access' && allowances && (
        <AllowancesDialog server={server} allowances={allowances} onClose={close} />
      )}
      {dialog === 'log' && <LogDialog name={name} onClose={close} />}
      {dialog === 'remove' && (
        <ConfirmDialog
          danger
          title={t('remove.title', { name })}
          confirmLabel={t('remove')}
          action={() => api(servers.remove, { params })}
          onClose={close}
        >
          <p>{t('remove.about')}</p>
        </ConfirmDialog>
      )}
    </li>
  );
}

/** A command line, address or path. */
export function Launch({ text }: { text: string }): JSX.Element {
  return (
    <p class="launch muted">
      <code dir="ltr">
        <Revealed text={text} />
      </code>
    </p>
  );
}

/** How a guest's run on a server is made. */
function ServerMode({ server }: { server: ServerView }): JSX.Element {
  const mode = modeOf(server);
  return (
    <p class="muted">
      {confinementText('runs')}{' '}
      <span class={mode === 'unconfined' ? 'badge warn' : 'badge'}>{confinementText(`mode.${mode}`)}</span>
    </p>
  );
}

function modeOf({ confinement, source, hold }: ServerView): ServerView['confinement'] | 'bundled' | 'refused' {
  if (confinement !== 'unconfined') return confinement;
  if (source === 'pack') return 'bundled';
  return hold ? 'refused' : 'unconfined';
}
