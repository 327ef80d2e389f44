import type { VNode } from 'preact';
import { listOf, textOf } from '../../../platform/contract/schema/index.ts';
import { List } from '../model/list.ts';
import { type Typed, UNFINISHED } from '../model/typed.ts';
import { KeepAsOneButton } from './buttons.tsx';
import { isEnter, sendIfOnlyField } from './enter-key.ts';
import { receiveText } from './insertion.ts';
import type { ControlProps } from './props.ts';
import { t } from './wording.ts';

/** Names that suggest paragraphs. Any other free text starts as one line, and grows. */
const PROSE =
  /(text|content|body|message|description|prompt|note|comment|thought|markdown|html|code|script|sql|manifest|function)s?$/i;
const NOT_PROSE = /(context|(country|language|postal|zip|status|region|currency).?code)s?$/i;

export function TypedView({ field, control, input }: ControlProps<Typed>): VNode {
  const { kind, schema } = control.shape;
  const text = control.text.value;
  const list = field.role === 'row' ? field.parent?.control : undefined;
  const isCode = kind === 'json' || schema.format === 'json';
  const isProse =
    isCode ||
    (!control.isToken &&
      !(Number(schema.maxLength) <= 200) &&
      (schema.format === 'textarea' || (PROSE.test(field.key) && !NOT_PROSE.test(field.key))));

  function store({ currentTarget: box }: { currentTarget: HTMLInputElement | HTMLTextAreaElement }): void {
    control.text.value = box.validity.badInput ? UNFINISHED : box.value;
    if (!/[\t\n]/.test(box.value)) control.holdsCells.value = false;
  }

  function keepCells(): void {
    control.holdsCells.value = false;
    field.focus();
  }

  /** In what looks like a one-line box, Enter does what it does in one; in a list, it starts the next row. */
  function onKeyDown(event: KeyboardEvent): void {
    const modified = event.shiftKey || event.ctrlKey || event.metaKey;
    if (!isEnter(event) || modified || isProse || text.includes('\n')) return;
    event.preventDefault();
    if (!(list instanceof List)) sendIfOnlyField(event);
    else if (text && list.rows.value.length < list.mostRows) list.add(field);
  }

  const receive = control.picker ? undefined : (event: Event) => receiveText(event, field, control, isProse);
  const shared = {
    ...input,
    'data-entry': true,
    value: control.picker && text === UNFINISHED ? '' : text,
    placeholder: textOf(listOf(field.schema.examples)[0]) ?? (kind === 'number' ? t('kind.number') : undefined),
    onInput: store,
    onKeyDown,
    onPaste: receive,
    onDrop: receive,
    onBeforeInput: receive,
  };
  if (control.picker) return <input {...shared} type={control.picker as 'date'} onBlur={store} onKeyUp={store} />;
  if (schema.format === 'password') return <input {...shared} type="password" autocomplete="off" />;
  if (control.isToken) {
    // The number pads of phones have no minus key.
    const unsigned = Number(schema.minimum ?? schema.exclusiveMinimum) >= 0;
    const pad = schema.type === 'integer' ? 'numeric' : 'decimal';
    const keyboard = /email/.test(`${schema.format}`)
      ? 'email'
      : /^(ur[il]|iri|host)/.test(`${schema.format}`)
        ? 'url'
        : 'text';
    return (
      <input
        {...shared}
        type="text"
        dir="ltr"
        inputMode={kind === 'number' && unsigned ? pad : keyboard}
        autocapitalize="off"
        spellcheck={false}
      />
    );
  }
  return (
    <>
      <textarea
        {...shared}
        class={isProse ? (isCode ? 'prose code' : 'prose') : ''}
        dir={text ? 'auto' : undefined}
        rows={text.split('\n', 12).length}
        spellcheck={isProse && !isCode}
        autocapitalize={isProse && !isCode ? undefined : 'off'}
      />
      {control.holdsCells.value && <KeepAsOneButton keep={keepCells} />}
    </>
  );
}
