import { useSignal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Pointer } from '../../../../platform/contract/json.ts';
import { useChanges } from '../../../../ui/console/live.ts';
import { ActionError, useAction } from '../../../../ui/console/parts/action.tsx';
import { CheckedForm } from '../../../../ui/console/parts/checked-form.tsx';
import { Section } from '../../../../ui/console/parts/page-header.tsx';
import { Switch } from '../../../../ui/console/parts/switch.tsx';
import { TypedField } from '../../../../ui/console/parts/typed-field.tsx';
import { PreviewedReach } from '../../../servers/console/confinement/hold.tsx';
import { t as confinementText } from '../../../servers/console/confinement/text.ts';
import { servers } from '../../../servers/contract/routes.ts';
import type { InputRules } from '../../contract/inputs.ts';
import type { LinkPreview, LinkTerms } from '../../contract/links.ts';
import { t } from '../text.ts';
import { GuestPreview } from './guest-preview.tsx';
import { InputEditor } from './input-editor.tsx';
import { InputsDraft } from './inputs-draft.ts';
import { fetchPreview, usePreview } from './preview.ts';
import { draftTerms, type PlainTerms, readTerms } from './terms-draft.ts';
import './editor.css';

interface Props {
  /** The tool's preview without any rules. */
  bare: LinkPreview;
  start: PlainTerms & { inputs?: InputRules; runsUsed?: number; askEachRun?: boolean };
  /** The input to lead the owner to. */
  leadTo?: Pointer;
  /** What only a new link has: its expiry, and whom it is for. */
  expiry?: ComponentChildren;
  audience?: ComponentChildren;
  cancelHref: string;
  submitLabel: string;
  save(terms: Partial<LinkTerms>, preview: LinkPreview): Promise<void>;
}

/** A link's terms and inputs, beside what a guest would see. */
export function LinkEditor({ bare, start, leadTo, save, ...slots }: Props): JSX.Element {
  const terms = useMemo(() => draftTerms(start, start.runsUsed), []);
  const askEachRun = useSignal(start.askEachRun ?? false);
  const inputs = useMemo(() => new InputsDraft(bare.outline, start.inputs), []);
  const preview = usePreview(bare.tool.id, inputs.rules.value);
  useChanges(servers.list, preview.reload);
  const [summons, setSummons] = useState(leadTo === undefined ? undefined : { pointer: leadTo });
  const { guest, problems } = preview.data ?? (start.inputs ? { guest: undefined, problems: [] } : bare);
  // What was true of earlier rules is not shown for rules that could not be checked.
  const previewed = preview.error ? undefined : (preview.data ?? (start.inputs ? undefined : bare));

  const submit = useAction(async () => {
    if (!inputs.check()) return;
    const rules = inputs.rules.value;
    const checked = await fetchPreview(bare.tool.id, rules);
    const atRow = checked.problems.find(({ pointer }) =>
      inputs.rows.value.some(({ input }) => input.pointer === pointer),
    );
    if (atRow) setSummons({ pointer: atRow.pointer });
    else await save({ ...readTerms(terms), askEachRun: askEachRun.value, inputs: rules }, checked);
  });

  return (
    <div class="editor">
      <CheckedForm class="stack" onSubmit={submit.run}>
        <Section title={t('terms.wording')}>
          <TypedField label={t('terms.title')} value={terms.title} />
          <TypedField label={t('terms.description')} value={terms.description} rows={2} />
        </Section>
        <InputEditor draft={inputs} problems={problems} problemsByDefault={bare.problems} summons={summons} />
        {previewed && (previewed.reach || previewed.confinementHold) && (
          <Section title={confinementText('access')}>
            <PreviewedReach preview={previewed} />
          </Section>
        )}
        <Section title={t('terms.limits')}>
          <div class="pair">
            <TypedField kind="number" label={t('terms.runs')} value={terms.runsLimit} />
            {slots.expiry}
            <TypedField kind="number" label={t('terms.rate')} hint={t('terms.rate.hint')} value={terms.ratePerMinute} />
            <TypedField kind="number" label={t('terms.parallel')} value={terms.parallel} />
          </div>
          <Switch value={askEachRun} hint={t('terms.ask.hint')}>
            {t('terms.ask')}
          </Switch>
        </Section>
        {slots.audience}
        <div class="row actions editor-bar">
          <a class="button plain" href={slots.cancelHref}>
            {t('cancel')}
          </a>
          <button type="submit" class="primary" aria-disabled={submit.busy}>
            {slots.submitLabel}
          </button>
          <ActionError error={submit.error ?? preview.error} />
        </div>
      </CheckedForm>
      {guest && <GuestPreview terms={terms} schema={guest.schema} asksOwner={askEachRun.value} />}
    </div>
  );
}
