import { useSignal } from '@preact/signals';
import type { ComponentType, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { textOf } from '../../../platform/contract/schema/index.ts';
import type { Choice } from '../model/choices.ts';
import { ChoiceView, TicksView } from './choice-view.tsx';
import { FieldTools } from './field-tools.tsx';
import { GroupView } from './group-view.tsx';
import { ListView } from './list-view.tsx';
import { onDemand } from './on-demand.tsx';
import type { ControlProps, FieldProps } from './props.ts';
import { TypedView } from './typed-view.tsx';
import { errorText, hintsOf, labelOf, t } from './wording.ts';

const FilesView = onDemand(async () => (await import('./files-view.tsx')).FilesView);

/** What surrounds any control: its label, help, hints and error. */
export function FieldView({ field, label: given, bare, folded }: FieldProps): VNode {
  const id = useId();
  const body = useRef<HTMLDivElement>(null);
  const { control, shape, shapes } = field;
  const label = given ?? labelOf(field);
  const kind = (shape ?? shapes[0])?.kind;
  const views = { choice: ChoiceView, ticks: TicksView, files: FilesView, list: ListView, group: GroupView };
  const View = (views[kind as keyof typeof views] ?? TypedView) as ComponentType<ControlProps<unknown>>;
  const isWholeForm = !field.parent && kind === 'group' && !given;
  const hasParts = !control || /ticks|files|list|group/.test(`${kind}`);
  const collapses = shapes.length === 1 && !field.eager && field.role !== 'row' && (kind === 'group' || !control);
  const open = field.open.value || !collapses;
  const error = field.error.value;
  const help = isWholeForm || bare ? undefined : textOf(field.schema.description ?? shape?.schema.description)?.trim();
  const hints = isWholeForm ? '' : hintsOf(field).join(' · ');
  const input = {
    id,
    'aria-describedby': [error && `${id}e`, help && `${id}d`, hints && `${id}h`].filter(Boolean).join(' ') || undefined,
    'aria-invalid': error && true,
    'aria-required': (!field.optional && field.role !== 'row') || undefined,
  };
  const view = control && open && (
    <View key={control} field={field} control={control} label={label} input={input} FieldView={FieldView} />
  );
  const isCheckbox = (control as Choice | undefined)?.isCheckbox;

  const wantsFocus = field.wantsFocus.value;
  useLayoutEffect(() => {
    if (!wantsFocus) return;
    field.wantsFocus.value = false;
    const within = body.current?.querySelector<HTMLElement>('[data-entry]');
    (within ?? body.current?.parentElement?.querySelector<HTMLElement>('input,select,button'))?.focus();
  }, [wantsFocus]);

  function toggle(): void {
    if (open) field.open.value = false;
    else field.choose(0);
  }

  function edited(): void {
    field.error.value = undefined;
    if (field.typedIn.peek() && field.intent.peek() !== 'asked') field.intent.value = '';
  }

  return (
    <div
      class={`field ${isWholeForm ? 'whole' : kind}${bare ? ' bare' : ''}${error ? ' wrong' : ''}`}
      data-field={field.key}
      onInput={edited}
      {...(hasParts &&
        !isWholeForm && { role: 'group', 'aria-labelledby': `${id}l`, 'aria-describedby': input['aria-describedby'] })}
    >
      <div class="field-head">
        {isCheckbox && view}
        {collapses ? (
          <button type="button" class="fold" id={`${id}l`} aria-expanded={open} onClick={toggle}>
            <bdi>{label}</bdi>
          </button>
        ) : (
          <label
            id={`${id}l`}
            for={hasParts ? undefined : id}
            class={bare ? 'visually-hidden' : ''}
            hidden={isWholeForm}
            dir="auto"
          >
            {label}
          </label>
        )}
        {!open && field.filled.value ? (
          <span class="badge">{t('filled')}</span>
        ) : (
          field.optional && !folded && !bare && <span class="muted">{t('optional')}</span>
        )}
        {open && <FieldTools field={field} labelId={`${id}l`} />}
      </div>
      {help && <Help id={`${id}d`} text={help} />}
      {hasParts && error && (
        <p class="field-error" id={`${id}e`}>
          {errorText(error, field)}
        </p>
      )}
      <div class="field-body" ref={body}>
        {!isCheckbox && view}
      </div>
      {!hasParts && error && (
        <p class="field-error" id={`${id}e`}>
          {errorText(error, field)}
        </p>
      )}
      {hints && open && (
        <p class="muted hint" id={`${id}h`}>
          {hints}
        </p>
      )}
    </div>
  );
}

/** Descriptions are often written for models, at length. */
function Help({ id, text }: { id: string; text: string }): VNode {
  const whole = useSignal(false);
  const start = /^.{0,120}(?=\s|$)|^.{120}/u.exec(text)?.[0] ?? text;
  const isLong = text.length > start.length + 30;
  return (
    <p class="muted help" dir="auto">
      <span id={id}>{isLong && !whole.value ? `${start.replace(/[\s.,:;]+$/, '')}…` : text}</span>{' '}
      {isLong && (
        <button type="button" class="link" aria-expanded={whole.value} onClick={() => (whole.value = !whole.value)}>
          {t(whole.value ? 'less' : 'more')}
        </button>
      )}
    </p>
  );
}
