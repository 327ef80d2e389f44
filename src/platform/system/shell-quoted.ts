/** Quotes a word so that a POSIX shell takes it literally. */
export function shellQuoted(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
