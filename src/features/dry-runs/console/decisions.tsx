import type { Signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { api } from '../../../ui/console/live.ts';
import { ActionButton } from '../../../ui/console/parts/action.tsx';
import { ConfirmDialog, Dialog } from '../../../ui/console/parts/dialog.tsx';
import { usePrompt } from '../../../ui/console/parts/prompt.tsx';
import type { ApplyOutcome, Change, ChangeList, UndoOutcome } from '../contract/changes.ts';
import type { DryRun } from '../contract/dry-runs.ts';
import { dryRunRoutes } from '../contract/routes.ts';
import { PathList } from './path.tsx';
import { EndsCommands } from './running.tsx';
import { canApply, requestFor, type Selection } from './selection.ts';
import { t } from './text.ts';

interface Props {
  dryRun: DryRun;
  list: ChangeList;
}

/** Apply, undo and discard, with what came of the last. */
export function Decisions({ dryRun, list, selection }: Props & { selection: Signal<Selection> }): JSX.Element | null {
  const { ask, prompt } = usePrompt();
  const [outcome, setOutcome] = useState<ApplyOutcome | UndoOutcome>();
  const { id, busy, running: ends, undoable } = dryRun;
  const chosen = list.changes.filter((change) => selection.value.has(change.id) && canApply(change));
  const params = { id };
  const endsCommands = <EndsCommands running={ends} />;

  /** The same bytes can come back, and must not come back ticked. */
  function settle(result?: ApplyOutcome): void {
    selection.value = new Map();
    setOutcome(result);
  }

  async function apply(): Promise<unknown> {
    const risky = chosen.filter(({ risk }) => risk === 'high');
    const body = { changes: requestFor(selection.value, chosen), confirmHighRisk: risky.length > 0, ends };
    const send = async () => settle(await api(dryRunRoutes.apply, { params, body }));
    if (risky.length === 0 && !busy) return send();
    return ask((close) => (
      <ConfirmDialog
        title={risky.length > 0 ? t('apply.risky', { count: risky.length }) : t('apply.title')}
        confirmLabel={t('apply')}
        danger={risky.length > 0}
        action={send}
        onClose={close}
      >
        <PathList items={risky}>{({ reason }: Change) => t(`reason.${reason}`)}</PathList>
        {endsCommands}
      </ConfirmDialog>
    ));
  }

  const undo = () =>
    ask((close) => (
      <ConfirmDialog
        title={t('undo.title')}
        confirmLabel={t('undo')}
        action={async () => setOutcome(await api(dryRunRoutes.undo, { params, body: { at: undoable?.at, ends } }))}
        onClose={close}
      >
        <p>{t('undo.about', { count: undoable?.changes ?? 0 })}</p>
        {endsCommands}
      </ConfirmDialog>
    ));

  const discard = () =>
    ask((close) => (
      <ConfirmDialog
        title={t('discard.title')}
        confirmLabel={t('discard')}
        danger
        action={() => api(dryRunRoutes.discard, { params, body: { version: list.version, ends } }).then(() => settle())}
        onClose={close}
      >
        <p>{t('discard.about', { count: list.changes.length })}</p>
        {endsCommands}
      </ConfirmDialog>
    ));

  const hasChanges = list.changes.length > 0;
  if (!hasChanges && !undoable && !outcome) return null;
  return (
    <div class="decisions row">
      <div role="status">
        {outcome && <Outcome outcome={outcome} />}
        {hasChanges && <p class="muted">{t('chosen', { count: chosen.length, total: list.changes.length })}</p>}
      </div>
      {undoable && (
        <button type="button" onClick={undo}>
          {t('undo')}
        </button>
      )}
      {hasChanges && (
        <>
          <button type="button" class="danger" onClick={discard}>
            {t('discard')}
          </button>
          <ActionButton class="primary" disabled={chosen.length === 0} action={apply}>
            {t('apply')}
          </ActionButton>
        </>
      )}
      {prompt}
    </div>
  );
}

function Outcome({ outcome }: { outcome: ApplyOutcome | UndoOutcome }): JSX.Element {
  if ('restored' in outcome) return <p>{t('undone', { count: outcome.restored.length })}</p>;
  const { applied, merged, conflicts } = outcome;
  return (
    <>
      <p>
        {t('applied', { count: applied.length })} {merged.length > 0 && t('merged', { count: merged.length })}
      </p>
      {conflicts.length > 0 && (
        <details class="notice warn">
          <summary>{t('left_alone', { count: conflicts.length })}</summary>
          <PathList items={conflicts}>{({ conflict }) => t(`conflict.${conflict}`)}</PathList>
        </details>
      )}
    </>
  );
}

/** Turning off asks what becomes of the changes. */
export function OnOffButtons({
  dryRun: { id, root, scope, state, ended, confinement, busy, running, undoable },
  list,
}: Props): JSX.Element {
  const { ask, prompt } = usePrompt();
  const count = list.changes.length;
  // A dialog keeps the list and the undo that it opened with, and drops no others.
  const shown = { version: list.version, undoAt: undoable?.at, ends: running };
  const off = (choice: { keep?: boolean; discard?: boolean }) =>
    api(dryRunRoutes.off, { params: { id }, body: { ...choice, ...shown } });
  const turnOn = () => api(dryRunRoutes.start, { body: { root, scope, unconfined: confinement === 'unconfined' } });

  function turnOff(): Promise<unknown> {
    if (count === 0 && !undoable) {
      if (!busy) return off({});
      return ask((close) => (
        <ConfirmDialog title={t('turn_off')} confirmLabel={t('turn_off')} action={() => off({})} onClose={close}>
          <EndsCommands running={running} />
        </ConfirmDialog>
      ));
    }
    return ask((close) => (
      <Dialog title={t(count > 0 ? 'off.title' : 'off.undo.title')} onClose={close}>
        {count > 0 && <p>{t('off.about', { count })}</p>}
        {undoable && <p>{t(count > 0 ? 'off.undo.too' : 'off.undo.about')}</p>}
        <EndsCommands running={running} />
        <div class="row actions">
          <ActionButton class="danger" action={() => off({ discard: true }).then(() => close())}>
            {t(count > 0 ? 'off.discard' : 'off.undo.discard')}
          </ActionButton>
          <ActionButton class="primary" action={() => off({ keep: count > 0 }).then(() => close())}>
            {t(count > 0 ? 'off.keep' : 'off.undo.keep')}
          </ActionButton>
        </div>
      </Dialog>
    ));
  }

  return (
    <>
      {state === 'off' && !ended && <ActionButton action={turnOn}>{t('turn_on')}</ActionButton>}
      <ActionButton action={turnOff}>{t(state === 'on' ? 'turn_off' : 'remove')}</ActionButton>
      {prompt}
    </>
  );
}
