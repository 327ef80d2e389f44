/** Whatever shows as nothing, as a plain space, or reorders its neighbours. Tabs and line feeds pass. */
export const UNSEEN = /((?:(?![ \t\n])[\p{Default_Ignorable_Code_Point}\p{C}\p{Z}\u2800])+)/u;

export function codePointOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}

/** Plain text for the owner to judge, with its unseen characters as code points. */
export function revealed(text: string): string {
  return text.replace(new RegExp(UNSEEN, 'gu'), (unseen) => `<${Array.from(unseen, codePointOf).join(' ')}>`);
}
