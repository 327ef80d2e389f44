import { signal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
import type { Hunk } from '../contract/changes.ts';
import type { highlighted, Token } from './highlight.ts';
import { shared, t } from './text.ts';

const LINES_AT_A_TIME = 600;

/** The diff is readable before the grammars have arrived. */
const highlighter = signal<typeof highlighted | undefined>(undefined);
import('./highlight.ts').then((module) => {
  highlighter.value = module.highlighted;
});

interface Props {
  path: string;
  hunks: Hunk[];
  /** The box that chooses one hunk, where that can be done. */
  choice?(index: number): ComponentChildren;
}

export function Hunks({ path, hunks, choice }: Props): JSX.Element {
  const [budget, setBudget] = useState(LINES_AT_A_TIME);
  let left = budget;
  return (
    <>
      {hunks.map((hunk, index) => {
        const count = Math.min(left, hunk.lines.length);
        left -= hunk.lines.length;
        return (
          count > 0 && (
            <div key={index} class="hunk">
              <div class="row hunk-top">
                {choice?.(index)}
                <code dir="ltr">{`@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`}</code>
              </div>
              <Lines path={path} hunk={hunk} count={count} />
            </div>
          )
        );
      })}
      {left < 0 && (
        <button type="button" onClick={() => setBudget(budget * 3)}>
          {t('more_lines', { count: -left })}
        </button>
      )}
    </>
  );
}

function Lines({ path, hunk, count }: { path: string; hunk: Hunk; count: number }): JSX.Element {
  const highlight = highlighter.value;
  const rows = useMemo(() => rowsOf(path, hunk, count, highlight), [path, hunk, count, highlight]);
  return (
    <div class="lines" dir="ltr">
      {rows.map(({ sign, before, after, tokens, endsInReturn }, index) => {
        if (sign === '\\') return <i key={index}>{t('no_newline')}</i>;
        const Line = sign === '+' ? 'ins' : sign === '-' ? 'del' : 'div';
        return (
          <Line key={index} data-before={before} data-after={after}>
            <code>
              {Line !== 'div' && (
                <span class="visually-hidden">{shared(sign === '+' ? 'diff.added' : 'diff.removed')}</span>
              )}
              {tokens.map(({ text, kind }, place) => (
                <span key={place} data-kind={kind}>
                  <Revealed text={text} />
                </span>
              ))}
              {endsInReturn && <span data-kind="comment">␍</span>}
            </code>
          </Line>
        );
      })}
    </div>
  );
}

interface LineRow {
  sign: string;
  before?: number;
  after?: number;
  tokens: Token[];
  endsInReturn: boolean;
}

/** Each side is highlighted as a text of its own, since the two together are no valid code. */
function rowsOf(path: string, hunk: Hunk, count: number, highlight?: typeof highlighted): LineRow[] {
  const lines = hunk.lines.slice(0, count).map((line) => ({
    sign: line.charAt(0),
    text: line.slice(1).replace(/\r$/, ''),
    endsInReturn: line.endsWith('\r'),
  }));
  const side = (signs: string) =>
    highlight?.(
      path,
      lines.filter(({ sign }) => signs.includes(sign)).map(({ text }) => text),
    );
  const [oldSide, newSide] = [side(' -'), side(' +')];
  let [oldIndex, newIndex] = [-1, -1];
  return lines.map(({ sign, text, endsInReturn }) => {
    const before = ' -'.includes(sign) ? hunk.oldStart + ++oldIndex : undefined;
    const after = ' +'.includes(sign) ? hunk.newStart + ++newIndex : undefined;
    const tokens = (sign === '-' ? oldSide?.[oldIndex] : newSide?.[newIndex]) ?? [{ text }];
    return { sign, before, after, tokens, endsInReturn };
  });
}
