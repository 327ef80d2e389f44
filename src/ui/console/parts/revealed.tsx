import type { ComponentChildren, JSX } from 'preact';
import { codePointOf, UNSEEN } from '../../../platform/contract/unseen.ts';

const arabic = /\p{Script=Arabic}/u;
const path = /(?<=\s)([/~*][^\p{Script=Arabic}]*[^\s\p{Script=Arabic}،.])/u;

/** Among Arabic words, a path's first slash would be drawn at its end. */
function withPathsApart(text: string): ComponentChildren {
  if (!arabic.test(text)) return text;
  return text.split(path).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <bdi key={index} dir="ltr">
        {part}
      </bdi>
    ),
  );
}

/** Text for the owner to judge: characters that could hide or disguise part of it appear as code points. */
export function Revealed({ text }: { text: string }): JSX.Element {
  return (
    <bdi>
      {text.split(UNSEEN).map((part, index) =>
        index % 2 === 0 ? (
          withPathsApart(part)
        ) : (
          <mark key={index} class="unseen" dir="ltr">
            {Array.from(part, codePointOf).join(' ')}
          </mark>
        ),
      )}
    </bdi>
  );
}
