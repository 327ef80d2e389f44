import type { JSX } from 'preact';
import { codePointOf, UNSEEN } from '../../../protocol/unseen.ts';

/** Text for the owner to judge: characters that could hide or disguise part of it appear as code points. */
export function Revealed({ text }: { text: string }): JSX.Element {
  return (
    <bdi>
      {text.split(UNSEEN).map((part, index) =>
        index % 2 === 0 ? (
          part
        ) : (
          <mark key={index} class="unseen" dir="ltr">
            {Array.from(part, codePointOf).join(' ')}
          </mark>
        ),
      )}
    </bdi>
  );
}
