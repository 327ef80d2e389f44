import type { JSX } from 'preact';

// Whatever shows as nothing, as a plain space, or reorders its neighbours. Tabs and line feeds pass.
const UNSEEN = /((?:(?![ \t\n])[\p{Default_Ignorable_Code_Point}\p{C}\p{Z}\u2800])+)/u;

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

function codePointOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}
