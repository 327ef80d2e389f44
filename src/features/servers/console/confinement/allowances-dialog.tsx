import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { refuseIfMoved } from '../../../../platform/contract/edits.ts';
import { FormDialog } from '../../../../ui/console/parts/dialog.tsx';
import { useEdit, valueText } from '../../../../ui/console/parts/edit.ts';
import { Field } from '../../../../ui/console/parts/field.tsx';
import { usePrompt } from '../../../../ui/console/parts/prompt.tsx';
import { Switch } from '../../../../ui/console/parts/switch.tsx';
import { type Typed, typed } from '../../../../ui/console/parts/typed.ts';
import { TypedField } from '../../../../ui/console/parts/typed-field.tsx';
import {
  type AllowanceChange,
  type AllowanceList,
  type Allowances,
  allowanceLists,
  type NetworkMode,
} from '../../contract/confinement.ts';
import type { ServerView } from '../../contract/servers.ts';
import { shared } from '../text.ts';
import { ConfirmUnconfined, HoldCause } from './hold.tsx';
import { Place } from './place.tsx';
import { changeAllowances } from './server.ts';
import { t } from './text.ts';

const pathLists = ['read', 'write', 'hide'] as const;
const networkModes: NetworkMode[] = ['public', 'listed', 'none'];

type Drafts = Record<AllowanceList, Typed<string[]>>;

interface Props {
  server: ServerView;
  allowances: Allowances;
  onClose(): void;
}

export function AllowancesDialog({ server: { name, hold, privateFolder }, allowances, onClose }: Props): JSX.Element {
  const [start] = useState(allowances);
  const drafts = useMemo(() => draftsOf(start), []);
  const network = useSignal(start.network);
  const unconfined = useSignal(start.unconfined);
  const { ask, prompt } = usePrompt();
  const edit = useEdit({
    saved: { network: start.network, unconfined: start.unconfined },
    describe: (part, now) =>
      part === 'network'
        ? { label: t('network'), now: t(`network.${now as NetworkMode}`) }
        : { label: t('unconfined'), now: valueText(now) },
  });

  const save = (): Promise<void> =>
    edit({ network: network.value, unconfined: unconfined.value }, async (changed, seen) => {
      refuseIfMoved(seen, { ...allowances });
      const change: AllowanceChange = { ...changed, ...listChanges(start, drafts) };
      if (change.unconfined && !(await ask(confirmation))) return;
      // Even an empty change would restart the server.
      if (Object.keys(change).length > 0) await changeAllowances(name, change);
      onClose();
    });
  const confirmation = (answer: (isSure?: boolean) => void): JSX.Element => (
    <ConfirmUnconfined server={name} action={async () => answer(true)} onClose={() => answer()} />
  );

  const box = (list: AllowanceList): JSX.Element => (
    <TypedField
      key={list}
      kind="code"
      rows={2}
      label={t(`list.${list}`)}
      hint={t(`hint.${list}`)}
      value={drafts[list]}
    />
  );
  return (
    <>
      <FormDialog
        title={t('access.title', { server: name })}
        submitLabel={shared('save')}
        action={save}
        onClose={onClose}
      >
        {hold && !('paths' in hold) ? (
          <div class="notice warn confinement-notice">
            <HoldCause hold={hold} />
          </div>
        ) : (
          <p class="muted">{t('access.about')}</p>
        )}
        <Switch value={unconfined} hint={t('unconfined.hint')}>
          {t('unconfined')}
        </Switch>
        {pathLists.map(box)}
        <Field label={t('network')}>
          {(control) => (
            <select
              {...control}
              value={network.value}
              onChange={({ currentTarget }) => {
                network.value = currentTarget.value as NetworkMode;
              }}
            >
              {networkModes.map((mode) => (
                <option key={mode} value={mode}>
                  {t(`network.${mode}`)}
                </option>
              ))}
            </select>
          )}
        </Field>
        {box('hosts')}
        {privateFolder && (
          <p class="muted">
            {t('private_folder')} <Place name={privateFolder} />
          </p>
        )}
        <p class="notice">{t('restarts')}</p>
      </FormDialog>
      {prompt}
    </>
  );
}

function linesOf(text: string): string[] {
  return [...new Set(text.split('\n').map((line) => line.trim()))].filter(Boolean);
}

function draftsOf(start: Allowances): Drafts {
  const draftOf = (list: AllowanceList): Typed<string[]> =>
    typed(
      start[list].join('\n'),
      (text) => {
        const others = list === 'hosts' ? [] : pathLists.filter((other) => other !== list);
        const twice = linesOf(text).find((line) =>
          others.some((other) => linesOf(drafts[other].text.value).includes(line)),
        );
        return twice ? { fault: t('twice', { path: `\u2066${twice}\u2069` }) } : { value: linesOf(text) };
      },
      true,
    );
  const drafts = Object.fromEntries(allowanceLists.map((list) => [list, draftOf(list)])) as Drafts;
  return drafts;
}

/** Only the lines that were typed or deleted here, so that what was changed elsewhere meanwhile stays. */
function listChanges(start: Allowances, drafts: Drafts): Pick<AllowanceChange, 'add' | 'remove'> {
  const change: AllowanceChange = {};
  for (const list of allowanceLists) {
    const now = drafts[list].reading.value.value ?? [];
    const shown = linesOf(start[list].join('\n'));
    const added = now.filter((line) => !shown.includes(line));
    const removed = start[list].filter((entry) => linesOf(entry).some((line) => !now.includes(line)));
    if (added.length > 0) change.add = { ...change.add, [list]: added };
    if (removed.length > 0) change.remove = { ...change.remove, [list]: removed };
  }
  return change;
}
