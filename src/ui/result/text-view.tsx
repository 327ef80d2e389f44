import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { CopyButton } from '../copy-button.tsx';
import { saveFile } from './download.ts';
import { Gradual } from './gradual.tsx';
import { looksLikeMarkdown } from './markdown-signs.ts';
import { t } from './words.ts';

/** A longer text is shown as it is. Parsing it would hold up the page. */
const MAX_MARKDOWN = 100_000;
const PAGE_LENGTH = 20_000;
const BRIEF_LENGTH = 1_000;

interface Props {
  text: string;
  /** Absent: judged from the text. */
  markdown?: boolean;
  /** One of many, so it starts shorter. */
  brief?: boolean;
  /** It is within data, so the result's own Copy would give more than this text. */
  isValue?: boolean;
}

export function TextView({ text, markdown, brief, isValue }: Props): JSX.Element {
  const formatted = useMemo(
    () => text.length <= (brief ? BRIEF_LENGTH : MAX_MARKDOWN) && (markdown ?? looksLikeMarkdown(text)),
    [text, markdown, brief],
  );
  return (
    <WithExactText text={text} brief={brief} isValue={isValue}>
      {formatted && <Markdown text={text} />}
    </WithExactText>
  );
}

/** Shows `children`, a reading of the text, and keeps the text itself one press away. */
export function WithExactText({
  text,
  brief,
  isValue,
  children,
}: Props & { children: ComponentChildren }): JSX.Element {
  const [exact, setExact] = useState(false);
  const isLong = text.length > PAGE_LENGTH;
  return (
    <div class="result-part">
      {children && !exact ? children : <PlainText text={text} brief={brief} />}
      {(children || isValue || isLong) && (
        <div class="row result-actions">
          {isValue && <CopyButton text={text} label={t('copyValue')} class="small quiet" />}
          {children && (
            <button type="button" class="small quiet" onClick={() => setExact(!exact)}>
              {t(exact ? 'showFormatted' : 'showExact')}
            </button>
          )}
          {isLong && (
            <button type="button" class="small quiet" onClick={() => saveFile('result.txt', text)}>
              {t('downloadText')}
            </button>
          )}
        </div>
      )}
    </div>
  );
}

export function PlainText({ text, brief }: Props): JSX.Element {
  const pages = useMemo(() => pagesOf(text, brief ? BRIEF_LENGTH : PAGE_LENGTH), [text, brief]);
  // Columns lined up with spaces or tabs need a fixed pitch.
  const aligned = /\t|[^.\n] {3}|^ {2}/m.test(pages[0] ?? '');
  return (
    <Gradual items={pages} step={1}>
      {(shown) => (
        <div class={aligned ? 'result-text aligned' : 'result-text'} dir="auto">
          {shown.join('')}
        </div>
      )}
    </Gradual>
  );
}

function pagesOf(text: string, firstLength: number): string[] {
  const pages = [text.slice(0, firstLength)];
  for (let at = firstLength; at < text.length; at += PAGE_LENGTH) pages.push(text.slice(at, at + PAGE_LENGTH));
  return pages;
}

/** The exact text stands in until the renderer has loaded, and stays if it cannot. */
function Markdown({ text }: Props): JSX.Element {
  const [fragment, setFragment] = useState<DocumentFragment>();
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => {
    import('./markdown.ts').then(({ renderMarkdown }) => setFragment(renderMarkdown(text))).catch(() => {});
  }, [text]);
  useLayoutEffect(() => {
    if (fragment) holder.current?.replaceChildren(fragment);
  }, [fragment]);
  return fragment ? <div class="result-markdown" dir="auto" ref={holder} /> : <PlainText text={text} />;
}
