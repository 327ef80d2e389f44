import type { JSX } from 'preact';
import { useEffect, useId, useRef, useState } from 'preact/hooks';
import { TypedField } from '../../../../ui/console/parts/typed-field.tsx';
import { FormFields } from '../../../../ui/form/index.ts';
import type { InputOutline, InputProblem } from '../../contract/inputs.ts';
import { inputName, isWithheld } from '../share/outline.ts';
import { t } from '../text.ts';
import type { AccessDraft, AccessKind } from './access-draft.ts';
import type { InputDraft } from './inputs-draft.ts';

/** Deeper rows stand at this level too, or a phone would have no width left for them. */
const MAX_INDENT = 4;

interface Props {
  draft: InputDraft;
  depth: number;
  problem?: InputProblem;
  /** Whether a guest cannot use the tool until the owner has chosen for this input. */
  needsChoice: boolean;
  /** Each new value moves the focus here. */
  summons?: object;
}

export function InputRow({ draft, depth, problem, needsChoice, summons }: Props): JSX.Element {
  const { input, access } = draft;
  const kind = draft.kind.value;
  const id = useId();
  const select = useRef<HTMLSelectElement>(null);
  const wordingBoxes = useRef<HTMLDivElement>(null);
  const [wasRelabelled] = useState(Boolean(draft.label.text.peek() || draft.help.text.peek()));
  const [relabelling, setRelabelling] = useState(false);
  const wording = wasRelabelled || relabelling;
  useEffect(() => {
    if (!summons) return;
    select.current?.focus({ preventScroll: true });
    select.current?.scrollIntoView({ block: 'center' });
  }, [summons]);

  // The button goes away, so the focus moves on to what it showed.
  useEffect(() => {
    if (relabelling) wordingBoxes.current?.querySelector('input')?.focus();
  }, [relabelling]);

  const name = input.pointer.endsWith('/*') ? t('inputs.item') : inputName(input);
  const usual = input.usualAccess?.kind ?? (isWithheld(input) ? 'omitted' : undefined);
  const waits = needsChoice && !kind;
  const fault = problem?.code !== 'choice_needed' && draft.isComplete && problem?.message;
  const reachesGuest = !['fixed', 'omitted', 'download'].includes(kind ?? usual ?? '');
  return (
    <li class={waits ? 'input-row waiting' : 'input-row'} style={{ '--depth': Math.min(depth, MAX_INDENT) }}>
      <div class="input-name">
        <label for={id} title={input.pointer}>
          <bdi>{name}</bdi>
        </label>
        {input.sensitivity && <span class="badge warn">{t(`sensitive.${input.sensitivity}`)}</span>}
        {reachesGuest && !wording && input.pointer !== '' && (
          <button
            type="button"
            class="small plain"
            aria-label={t('inputs.relabel_input', { input: name })}
            onClick={() => setRelabelling(true)}
          >
            {t('inputs.relabel')}
          </button>
        )}
      </div>
      <select
        id={id}
        ref={select}
        value={kind ?? ''}
        aria-describedby={`${id}-notes`}
        aria-invalid={Boolean(fault)}
        onChange={({ currentTarget }) => {
          draft.kind.value = (currentTarget.value || undefined) as AccessKind | undefined;
        }}
      >
        <option value="">{t(`access.${needsChoice ? 'choose' : (usual ?? 'guest')}`)}</option>
        {kindsOnOffer(input, kind).map((offer) => (
          <option key={offer} value={offer}>
            {t(`access.${offer}`)}
          </option>
        ))}
      </select>
      <div class="input-notes" id={`${id}-notes`}>
        {input.description && (
          <p class="muted clamped" dir="auto">
            {input.description}
          </p>
        )}
        {input.sensitivity && (waits || kind === 'open') && (
          <p class={waits ? 'notice warn' : 'notice bad'}>
            {t(`sensitive.${input.sensitivity}.risk`)} {waits && t('inputs.choice_needed')}
          </p>
        )}
        {fault && (
          <p class="setting-error">
            <bdi>{fault}</bdi>
          </p>
        )}
      </div>
      {access && <AccessFields key={kind} access={access} kind={kind} />}
      {reachesGuest && wording && (
        <div class="input-settings pair" ref={wordingBoxes}>
          <TypedField label={t('inputs.label')} placeholder={name} value={draft.label} />
          <TypedField label={t('inputs.help')} value={draft.help} />
        </div>
      )}
    </li>
  );
}

/** Without the kind that only repeats what happens by default. */
function kindsOnOffer(input: InputOutline, chosen?: AccessKind): AccessKind[] {
  const repeats = isWithheld(input) ? 'omitted' : !input.sensitivity && !input.usualAccess && 'open';
  const kinds = input.accepts.filter((kind) => kind !== repeats);
  return chosen && !kinds.includes(chosen) ? [...kinds, chosen] : kinds;
}

function AccessFields({ access: { form, boxes }, kind }: { access: AccessDraft; kind?: AccessKind }): JSX.Element {
  if (form) {
    return (
      <div class="input-settings">
        <FormFields form={form} label={t(kind === 'fixed' ? 'inputs.value' : 'inputs.choices')} />
        {kind === 'fixed' && <p class="muted">{t('inputs.value.hint')}</p>}
      </div>
    );
  }
  return (
    <div class="input-settings pair">
      {Object.entries(boxes ?? {}).map(([key, box]) => {
        const name = key as keyof NonNullable<typeof boxes>;
        const hint = name === 'min' || name === 'max' ? undefined : t(`inputs.${name}.hint`);
        return <TypedField key={name} kind="code" label={t(`inputs.${name}`)} hint={hint} value={box} />;
      })}
    </div>
  );
}
