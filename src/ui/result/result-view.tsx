import type { JSX } from 'preact';
import { useErrorBoundary, useMemo } from 'preact/hooks';
import { stringifyExact } from '../../platform/contract/exact-numbers.ts';
import type { RunResult } from '../../platform/contract/tool-data.ts';
import { CopyButton } from '../copy-button.tsx';
import { saveFile } from './download.ts';
import { BinaryView, FileView } from './file-view.tsx';
import { Gradual } from './gradual.tsx';
import { OutsideLink } from './outside-link.tsx';
import { type Part, partsOf, textToCopy } from './parts.ts';
import { TextView, WithExactText } from './text-view.tsx';
import { ValueView } from './value-view.tsx';
import { weatherIn } from './weather.ts';
import { WeatherView } from './weather-view.tsx';
import { t } from './words.ts';
import './result.css';

interface Props {
  result: RunResult;
  fetchFile(id: string): Promise<Blob>;
}

/** Give it a new `key` for each result. */
export function ResultView({ result, fetchFile }: Props): JSX.Element {
  // Whatever a tool sends, such as data nested too deep to compare, its JSON can still be had.
  const [fault] = useErrorBoundary();
  return (
    <div class="stack result">
      {fault ? (
        <>
          <p class="notice">{t('unreadable')}</p>
          <Foot result={result} />
        </>
      ) : (
        <Readable result={result} fetchFile={fetchFile} />
      )}
    </div>
  );
}

function Readable({ result, fetchFile }: Props): JSX.Element {
  const parts = useMemo(() => partsOf(result), [result]);
  const copy = useMemo(() => textToCopy(parts, result), [parts]);
  return (
    <>
      <Parts parts={parts} result={result} fetchFile={fetchFile} />
      <Foot result={result} copy={copy} />
    </>
  );
}

function Foot({ result, copy }: { result: RunResult; copy?: () => string }): JSX.Element {
  return (
    <div class="row result-foot">
      {copy && <CopyButton text={copy} />}
      <button type="button" class="small quiet" onClick={() => saveFile('result.json', stringifyExact(result, 2))}>
        {t('downloadJson')}
      </button>
    </div>
  );
}

function Parts({ parts, result, fetchFile }: Props & { parts: Part[] }): JSX.Element {
  if (parts.length === 0) return <p class="muted">{t('empty')}</p>;
  return (
    <Gradual items={parts} step={20}>
      {(shown) =>
        shown.map((part, i) => (
          <div key={i} class="result-part">
            {(part.kind === 'text' || part.kind === 'data') && part.name && (
              <FileView name={part.name} content={() => part.text ?? ''} />
            )}
            {rendererFor(part, { result, fetchFile })}
          </div>
        ))
      }
    </Gradual>
  );
}

/** The one place where a renderer is chosen. */
function rendererFor(part: Part, { result, fetchFile }: Props): JSX.Element {
  switch (part.kind) {
    case 'text':
      return <TextView text={part.text} markdown={part.markdown} />;
    case 'data': {
      const weather = result.presentation === 'weather' && weatherIn(part.data);
      const view = weather ? <WeatherView weather={weather} /> : <ValueView data={part.data} />;
      return part.text ? <WithExactText text={part.text}>{view}</WithExactText> : view;
    }
    case 'image':
    case 'audio':
    case 'bytes':
      return <BinaryView part={part} />;
    case 'run-file':
      return <FileView name={part.name} bytes={part.bytes} content={() => fetchFile(part.id)} />;
    case 'link':
      return (
        <p dir="auto">
          <OutsideLink href={part.uri}>{part.name}</OutsideLink>
          {part.description && <span class="muted result-note">{part.description}</span>}
        </p>
      );
  }
}
