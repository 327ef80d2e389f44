import { signal, useSignal } from '@preact/signals';
import pLimit from 'p-limit';
import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { UploadTerms } from '../../../platform/contract/tool-data.ts';
import { formatBytes } from '../../format.ts';
import type { Field } from '../model/field.ts';
import type { FileEntry, Files } from '../model/files.ts';
import { announceEdit, RemoveButton } from './buttons.tsx';
import './files.css';
import type { ControlProps } from './props.ts';
import { t } from './wording.ts';

/** More at once would share the line so thinly that the service takes each for stalled. */
const inTurn = pLimit(3);

function isAccepted(file: File, accept: string[] = []): boolean {
  return (
    accept.length === 0 ||
    accept.some((kind) => {
      if (kind.startsWith('.')) return file.name.toLowerCase().endsWith(kind.toLowerCase());
      // The browser does not know every type, and the server looks again.
      return (
        !file.type ||
        kind === '*/*' ||
        (kind.endsWith('/*') ? file.type.startsWith(kind.slice(0, -1)) : file.type === kind)
      );
    })
  );
}

function typesText(accept: string[] = []): string {
  return [...new Set(accept.map((kind) => kind.replace(/^\.|\/\*$|^.*\/(?!\*)/g, '').toUpperCase()))].join(', ');
}

function failureText(failure: unknown, { maxBytes, accept }: UploadTerms, { name, file }: FileEntry): string {
  if (!file) return t('file.missing');
  if (!(failure instanceof Refusal)) return t('file.failed');
  const { code, details } = failure;
  if (code === 'too_large') return t('file.tooLarge', { name, size: formatBytes(maxBytes) });
  if (details.fields?.[0]?.keyword === 'accept') return t('file.wrongType', { name, types: typesText(accept) });
  return t(code === 'busy' ? 'file.noRoom' : 'file.failed');
}

async function send(field: Field, control: Files, entry: FileEntry): Promise<void> {
  const { upload, uploadsInFlight } = field.context;
  const { file } = entry;
  if (!upload || !file) return;
  const abort = new AbortController();
  entry.cancel = () => abort.abort();
  entry.state.value = { fraction: 0 };
  uploadsInFlight.value++;
  try {
    const pointer = control.many ? `${field.pointer}/*` : field.pointer;
    const onProgress = (fraction: number): void => {
      entry.state.value = { fraction };
    };
    const { id } = await inTurn(() => upload.send(file, pointer, onProgress, abort.signal));
    entry.state.value = { id };
  } catch (failure) {
    entry.state.value = { failure };
  } finally {
    uploadsInFlight.value--;
  }
}

export function FilesView({ field, control, label, input }: ControlProps<Files>): VNode {
  const { entries, many, shape } = control;
  const terms = shape.upload as UploadTerms;
  const most = many ? Number(shape.schema.maxItems ?? Infinity) : 1;
  const refusals = useSignal<(() => string)[]>([]);
  const moved = useSignal('');
  const hovering = useSignal(false);
  const dragged = useRef<FileEntry>(undefined);
  const picker = useRef<HTMLInputElement>(null);

  function discard(entry: FileEntry): void {
    const { id } = entry.state.value;
    if (id) field.context.upload?.remove(id);
    else entry.cancel?.();
    entries.value = entries.value.filter((other) => other !== entry);
  }

  function take(files: File[]): void {
    const refused: (() => string)[] = [];
    let taken = 0;
    for (const file of files) {
      const { name, size } = file;
      // A file that did not arrive takes its own place again.
      const missing = entries.value.find((entry) => entry.name === name && !entry.file && !entry.state.value.id);
      if (!isAccepted(file, terms.accept))
        refused.push(() => t('file.wrongType', { name, types: typesText(terms.accept) }));
      else if (size > terms.maxBytes)
        refused.push(() => t('file.tooLarge', { name, size: formatBytes(terms.maxBytes) }));
      else if ((many ? entries.value.length - (missing ? 1 : 0) : taken) >= most)
        refused.push(() => t('file.tooMany', { name, count: most }));
      else {
        if (!many) entries.value.forEach(discard);
        const entry = { name, bytes: size, file, state: signal({}) };
        entries.value =
          many && missing ? entries.value.map((each) => (each === missing ? entry : each)) : [...entries.value, entry];
        taken++;
        void send(field, control, entry).then(() => announceEdit(picker.current?.parentElement ?? null));
      }
    }
    refusals.value = refused;
  }

  function move(entry: FileEntry, to: number): void {
    if (to < 0 || to >= entries.value.length) return;
    entries.value = entries.value.filter((other) => other !== entry).toSpliced(to, 0, entry);
    moved.value = t('file.moved', { name: entry.name, position: to + 1 });
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: dropping is a shortcut for the button within
    <div
      class="parts rows"
      onDragOver={(event) => {
        event.preventDefault();
        hovering.value = !dragged.current;
      }}
      onDragLeave={() => (hovering.value = false)}
      onDrop={(event) => {
        event.preventDefault();
        hovering.value = false;
        if (field.context.upload && !dragged.current) take([...(event.dataTransfer?.files ?? [])]);
      }}
    >
      {entries.value.map((entry, index, all) => (
        // biome-ignore lint/a11y/noStaticElementInteractions: dragging is a shortcut for the arrow buttons
        <div
          key={entry}
          class="file"
          draggable={all.length > 1}
          onDragStart={() => (dragged.current = entry)}
          onDragEnd={() => (dragged.current = undefined)}
          onDrop={() => dragged.current && move(dragged.current, index)}
        >
          <FileState
            entry={entry}
            terms={terms}
            retry={() => (entry.file ? send(field, control, entry) : picker.current?.click())}
          />
          {all.length > 1 &&
            [-1, 1].map((step) => (
              <button
                key={step}
                type="button"
                class="icon"
                aria-label={t(step < 0 ? 'file.up' : 'file.down', { name: entry.name })}
                aria-disabled={!all[index + step]}
                onClick={({ currentTarget: button }) => {
                  move(entry, index + step);
                  // Moving an element in the page drops its focus.
                  setTimeout(() => button.focus());
                }}
              >
                {step < 0 ? '↑' : '↓'}
              </button>
            ))}
          <RemoveButton label={entry.name} remove={() => discard(entry)} />
        </div>
      ))}
      <button
        type="button"
        class={hovering.value ? 'add drop hovering' : 'add drop'}
        data-entry
        aria-describedby={input['aria-describedby']}
        disabled={!field.context.upload}
        onClick={() => picker.current?.click()}
      >
        {t(many ? 'file.chooseMany' : entries.value.length > 0 ? 'file.replace' : 'file.choose')}
        <span class="muted">
          {[typesText(terms.accept), t('file.limit', { size: formatBytes(terms.maxBytes) })]
            .filter(Boolean)
            .join(' · ')}
        </span>
      </button>
      <input
        ref={picker}
        type="file"
        hidden
        aria-label={label}
        multiple={many}
        accept={terms.accept?.join()}
        onChange={({ currentTarget: box }) => {
          take([...(box.files ?? [])]);
          box.value = '';
        }}
      />
      {refusals.value.map((text) => (
        <p key={text} class="field-error" role="alert">
          {text()}
        </p>
      ))}
      <p class="visually-hidden" role="status">
        {moved.value}
      </p>
    </div>
  );
}

function FileState({ entry, terms, retry }: { entry: FileEntry; terms: UploadTerms; retry(): void }): VNode {
  const { id, fraction, failure } = entry.state.value;
  return (
    <div class="file-state">
      <bdi>{entry.name}</bdi>
      {id && <span class="muted">{formatBytes(entry.bytes)}</span>}
      {fraction !== undefined && <progress value={fraction} aria-label={t('file.sending', { name: entry.name })} />}
      {failure !== undefined && (
        <span class="field-error" role="alert">
          {failureText(failure, terms, entry)}{' '}
          <button type="button" class="link" onClick={retry}>
            {t(entry.file ? 'file.retry' : 'file.again')}
          </button>
        </span>
      )}
    </div>
  );
}
