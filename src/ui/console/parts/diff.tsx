import { diffLines } from 'diff';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { t } from '../text.ts';
import { Revealed } from './revealed.tsx';

/** Beyond this many changed lines, the search for common ones would freeze the page. */
const MAX_EDIT_LENGTH = 2000;

/** Every line of both texts. Nothing is folded or cut, since the owner accepts all of it. */
export function Diff({ before = '', after }: { before?: string; after: string }): JSX.Element {
  const changes = useMemo(
    () =>
      diffLines(before, after, { maxEditLength: MAX_EDIT_LENGTH }) ?? [
        { value: before, removed: true, added: false },
        { value: after, removed: false, added: true },
      ],
    [before, after],
  );
  return (
    <pre class="diff" dir="ltr">
      {changes.map(({ value, added, removed }, index) => {
        const Lines = added ? 'ins' : removed ? 'del' : 'span';
        return (
          <Lines key={index}>
            {Lines !== 'span' && <span class="visually-hidden">{t(added ? 'diff.added' : 'diff.removed')}</span>}
            <Revealed text={value} />
          </Lines>
        );
      })}
    </pre>
  );
}
