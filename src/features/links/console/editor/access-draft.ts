import type { Json, JsonSchema } from '../../../../platform/contract/json.ts';
import { listOf, sameJson } from '../../../../platform/contract/schema/index.ts';
import { type Typed, typed, typedNumber, typedText } from '../../../../ui/console/parts/typed.ts';
import { createForm, type Form } from '../../../../ui/form/index.ts';
import { Reading } from '../../../../ui/form/model/field.ts';
import type { InputAccess, InputOutline } from '../../contract/inputs.ts';

const MiB = 1024 * 1024;

export type AccessKind = InputAccess['kind'];

/** One kind of access while the owner fills it in. */
export interface AccessDraft {
  /** Nothing until it is complete. */
  read(): InputAccess | undefined;
  /** For values of the input's own type. */
  form?: Form;
  boxes?: Partial<Record<'min' | 'max' | 'folder' | 'hosts' | 'accept' | 'size' | 'file_name', Typed<unknown>>>;
}

export function draftAccess(kind: AccessKind, input: InputOutline, before?: InputAccess): AccessDraft {
  const saved = before?.kind === kind ? before : undefined;
  switch (kind) {
    case 'open':
    case 'omitted':
      return { read: () => ({ kind }) };
    case 'fixed': {
      const form = createForm(valueSchema(input), { value: saved?.kind === kind ? saved.value : undefined });
      return draftValue(form, saved, (value) => ({ kind, value }));
    }
    case 'choices': {
      const { $defs = {}, definitions = {}, ...items } = valueSchema(input);
      const schema = { type: 'array', minItems: 1, items, $defs, definitions };
      const form = createForm(schema, { value: saved?.kind === kind ? saved.values : undefined });
      return draftValue(form, saved, (values) => ({ kind, values: listOf(values) }));
    }
    case 'range':
      return draftRange(saved?.kind === kind ? saved : {});
    case 'folder': {
      const folder = typedText(saved?.kind === kind ? saved.path : '');
      return { boxes: { folder }, read: () => given(folder.reading.value.value, (path) => ({ kind, path })) };
    }
    case 'hosts': {
      const box = typedWords(saved?.kind === kind ? saved.hosts : [], false);
      return { boxes: { hosts: box }, read: () => given(box.reading.value.value, (hosts) => ({ kind, hosts })) };
    }
    case 'upload':
      return draftUpload(saved?.kind === kind ? saved : {});
    case 'download': {
      const name = typedText(saved?.kind === kind ? saved.fileName : '');
      return {
        boxes: { file_name: name },
        read: () => given(name.reading.value.value, (fileName) => ({ kind, fileName })),
      };
    }
  }
}

/** An untouched form gives the saved access back exactly, even a value that its controls would spell differently. */
function draftValue(form: Form, saved: InputAccess | undefined, access: (value: Json) => InputAccess): AccessDraft {
  const start = form.draft();
  return { form, read: () => (saved && sameJson(form.draft(), start) ? saved : given(finishedValue(form), access)) };
}

function draftRange(saved: { min?: number; max?: number }): AccessDraft {
  const rules = { fractions: true, optional: true };
  const [min, max] = [typedNumber(saved.min, rules), typedNumber(saved.max, rules)];
  return {
    boxes: { min, max },
    read() {
      const [low, high] = [min.reading.value, max.reading.value];
      return low.fault || high.fault ? undefined : { kind: 'range', min: low.value, max: high.value };
    },
  };
}

function draftUpload(saved: { accept?: string[]; maxBytes?: number }): AccessDraft {
  const accept = typedWords(saved.accept ?? [], true);
  const size = typedNumber(saved.maxBytes && saved.maxBytes / MiB, { min: 0.01, fractions: true, optional: true });
  return {
    boxes: { accept, size },
    read() {
      const { value, fault } = size.reading.value;
      const maxBytes = value && Math.round(value * MiB);
      return fault ? undefined : { kind: 'upload', accept: accept.reading.value.value, maxBytes };
    },
  };
}

function typedWords(start: string[], optional: boolean): Typed<string[]> {
  return typed(start.join(', '), (text) => ({ value: text.split(/[\s,;，、،]+/).filter(Boolean) }), optional);
}

/** The row above the form already shows the title and the description. */
function valueSchema({ schema: { title, description, ...schema }, sensitivity }: InputOutline): JsonSchema {
  return sensitivity === 'credential' && schema.type === 'string' ? { ...schema, format: 'password' } : schema;
}

/** Unlike `form.read`, it shows no error while the owner is still typing. */
function finishedValue({ root }: Form): Json | undefined {
  const reading = new Reading();
  const value = root.read('', reading);
  return reading.faults.length === 0 ? value : undefined;
}

function given<T>(value: T | undefined, access: (value: T) => InputAccess): InputAccess | undefined {
  return value === undefined ? undefined : access(value);
}
