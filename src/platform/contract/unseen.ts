/** Matches characters that are invisible, pass for a space or reorder their neighbours, except tabs and line feeds. */
export const UNSEEN = /((?:(?![ \t\n])[\p{Default_Ignorable_Code_Point}\p{C}\p{Z}\u2800])+)/u;

/** Names a character, as in `U+200B`. */
export function codePointOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}

/** Writes invisible characters as code points, so that the owner sees all of a text that they must judge. */
export function revealed(text: string): string {
  return text.replace(new RegExp(UNSEEN, 'gu'), (unseen) => `<${Array.from(unseen, codePointOf).join(' ')}>`);
}
