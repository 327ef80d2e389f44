import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { ActionButton, ActionError, useAction } from '../../../../ui/console/parts/action.tsx';
import { ConfirmDialog } from '../../../../ui/console/parts/dialog.tsx';
import { Field } from '../../../../ui/console/parts/field.tsx';
import { Switch } from '../../../../ui/console/parts/switch.tsx';
import { errorText } from '../../../../ui/form/view/wording.ts';
import type { ConfinementHold, GuestReach } from '../../contract/confinement.ts';
import { ReachSentence } from './guest-reach.tsx';
import { Place } from './place.tsx';
import { changeAllowances } from './server.ts';
import { t } from './text.ts';

interface Props {
  server: string;
  hold: ConfinementHold;
}

/** The parts of a link's preview that concern confinement. */
interface Preview {
  tool: { server: string };
  reach?: GuestReach;
  confinementHold?: ConfinementHold;
}

/** What the runs of a link that is not yet made would reach, and what the owner must decide first. */
export function PreviewedReach({ preview }: { preview: Preview }): JSX.Element {
  const { tool, reach, confinementHold: hold } = preview;
  return (
    <>
      {/* A server that cannot be confined takes no run at all. */}
      {(!hold || 'paths' in hold) && <ReachSentence reach={reach} />}
      {hold && <HoldNotice server={tool.server} hold={hold} />}
    </>
  );
}

/** Why a server takes no guest's run, with the ways to decide. It may stand inside a form. */
export function HoldNotice({ server, hold }: Props): JSX.Element {
  return (
    <div class="notice warn confinement-notice">
      <HoldCause hold={hold} />
      {'paths' in hold ? <PathRemedies server={server} hold={hold} /> : <UnconfineButton server={server} />}
    </div>
  );
}

export function HoldCause({ hold }: Pick<Props, 'hold'>): JSX.Element {
  return (
    <>
      <p>
        {t(`hold.${hold.reason}`)} {t(`remedy.${hold.reason}`)}
      </p>
      {'detail' in hold && hold.detail && (
        <p lang="en" dir="ltr">
          {hold.detail}
        </p>
      )}
    </>
  );
}

function PathRemedies({ server, hold }: Props & { hold: { paths: string[] } }): JSX.Element {
  const button = (list: 'write' | 'hide', path: string): JSX.Element => (
    <ActionButton
      class="small"
      aria-label={`${t(`hold.${list}`)}: ${path}`}
      action={() => changeAllowances(server, { add: { [list]: [path] } })}
    >
      {t(`hold.${list}`)}
    </ActionButton>
  );
  return (
    <>
      {/* The next path moves up under the pointer, so the rest of a double click must not decide it. */}
      <ul class="places" onClickCapture={(event) => event.detail > 1 && event.stopPropagation()}>
        {hold.paths.map((path) => (
          <li key={path}>
            <Place name={path} />
            <div class="row">
              {hold.reason === 'state' && button('write', path)}
              {hold.reason !== 'home' && button('hide', path)}
            </div>
          </li>
        ))}
      </ul>
      {hold.reason === 'home' && <AllowFolder server={server} />}
      <small>{t('restarts')}</small>
    </>
  );
}

function AllowFolder({ server }: Pick<Props, 'server'>): JSX.Element {
  const [path, setPath] = useState('');
  const [isMissing, setIsMissing] = useState(false);
  const isWritable = useSignal(false);
  const allow = useAction(async () => {
    setIsMissing(!path.trim());
    if (path.trim()) await changeAllowances(server, { add: { [isWritable.value ? 'write' : 'read']: [path] } });
  });
  return (
    <>
      <Field label={t('hold.folder')} error={isMissing ? errorText({ keyword: 'required' }) : undefined}>
        {(control) => (
          <input
            {...control}
            type="text"
            dir="ltr"
            autocomplete="off"
            spellcheck={false}
            placeholder="~/Documents/shared"
            value={path}
            onInput={({ currentTarget }) => setPath(currentTarget.value)}
            onKeyDown={(event) => {
              if (event.key !== 'Enter' || event.isComposing) return;
              // Enter would otherwise submit the link's editor around it.
              event.preventDefault();
              void allow.run();
            }}
          />
        )}
      </Field>
      <Switch value={isWritable}>{t('hold.folder.write')}</Switch>
      <div class="row">
        <button type="button" class="small" aria-disabled={allow.busy} onClick={() => allow.run()}>
          {t('allow')}
        </button>
        <ActionError error={allow.error} />
      </div>
    </>
  );
}

export function UnconfineButton({ server, onDone }: { server: string; onDone?(): void }): JSX.Element {
  const [isAsking, setIsAsking] = useState(false);
  return (
    <div class="row">
      <button type="button" onClick={() => setIsAsking(true)}>
        {t('unconfine.open')}
      </button>
      {isAsking && (
        <ConfirmUnconfined
          server={server}
          action={() => changeAllowances(server, { unconfined: true }).then(onDone)}
          onClose={() => setIsAsking(false)}
        />
      )}
    </div>
  );
}

interface ConfirmProps {
  server: string;
  action(): Promise<unknown>;
  onClose(): void;
}

export function ConfirmUnconfined({ server, ...dialog }: ConfirmProps): JSX.Element {
  return (
    <ConfirmDialog danger title={t('unconfine.title', { server })} confirmLabel={t('unconfine.yes')} {...dialog}>
      <p>{t('unconfine.meaning')}</p>
      <p class="muted">{t('restarts')}</p>
    </ConfirmDialog>
  );
}
