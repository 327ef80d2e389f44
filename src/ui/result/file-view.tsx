import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { formatBytes } from '../format.ts';
import { bytesOf, saveFile } from './download.ts';
import type { Part } from './parts.ts';
import { t } from './words.ts';

interface Props {
  name: string;
  bytes?: number;
  content(): BlobPart | Promise<BlobPart>;
}

export function FileView({ name, bytes, content }: Props): JSX.Element {
  const [state, setState] = useState<'fetching' | 'failed'>();

  async function download(): Promise<void> {
    if (state === 'fetching') return;
    setState('fetching');
    try {
      saveFile(name, await content());
      setState(undefined);
    } catch {
      setState('failed');
    }
  }

  return (
    <>
      <div class="result-file">
        <span>
          {/* Direction marks could make a name seem to end in another extension. */}
          <bdi>{name.replace(/\p{Bidi_Control}/gu, '')}</bdi>
          {bytes !== undefined && <span class="muted">{formatBytes(bytes)}</span>}
        </span>
        <button
          type="button"
          class="small"
          aria-label={t('downloadNamed', { name })}
          aria-disabled={state === 'fetching'}
          onClick={download}
        >
          {t(state === 'fetching' ? 'downloading' : 'download')}
        </button>
      </div>
      {state === 'failed' && (
        <p class="notice bad" role="alert">
          {t('downloadFailed')}
        </p>
      )}
    </>
  );
}

/** A `data:` address has no origin, so even an SVG opened in a tab of its own cannot act as our page. */
export function BinaryView({ part }: { part: Extract<Part, { base64: string }> }): JSX.Element {
  const { kind, base64, mimeType, name } = part;
  const [unplayable, setUnplayable] = useState(false);
  const media = { src: `data:${mimeType};base64,${base64}`, onError: () => setUnplayable(true) };
  const bytes = Math.floor((base64.length * 3) / 4) - (base64.slice(-2).split('=').length - 1);
  return (
    <div class="result-part">
      {unplayable && <p class="muted">{t('noPreview')}</p>}
      {!unplayable && kind === 'image' && <img class="result-image" alt={t('image')} {...media} />}
      {!unplayable && kind === 'audio' && <audio controls aria-label={name} {...media} />}
      <FileView name={name} bytes={bytes} content={() => bytesOf(base64)} />
    </div>
  );
}
