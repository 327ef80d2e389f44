const RUNS = '01234567890 9876543210 abcdefghijklmnopqrstuvwxyz qwertyuiop';
const everyday = /^(127\.0\.0\.1|0\.0\.0\.0|(https?:\/\/)?localhost(:\d+)?\/?|\d{4}-\d\d-\d\d|example\.(com|org))$/;

/** How often the text changes between digits and letters. */
function turnsIn(text: string): number {
  return text.match(/\d(?=[a-z])|[a-z](?=\d)/gi)?.length ?? 0;
}

function caseTurnsIn(text: string): number {
  return text.match(/[a-z](?=[A-Z])/g)?.length ?? 0;
}

/** Whether a value is unlikely to stand in ordinary output by chance. */
export function isSpecific(value: string): boolean {
  if (Buffer.byteLength(value) < 8 || new Set(value).size < 4) return false;
  if (RUNS.includes(value.toLowerCase()) || everyday.test(value)) return false;
  return value.length >= 16 || /[^a-z]/i.test(value) || caseTurnsIn(value) >= 2;
}

/** Whether a word seems drawn by chance, so that even a part of it gives something away. */
export function looksRandom(word: string): boolean {
  return word.length >= 12 && turnsIn(word) + caseTurnsIn(word) >= Math.max(3, word.length / 10);
}

/** Roughly how many of a text's characters could not be guessed: words and separators count nothing, digits half. */
export function unguessableLength(text: string): number {
  let surprise = 0;
  for (const [part] of text.matchAll(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^-_./: ]/g)) {
    const isWord = part.length >= 3 && /[aeiouy]/i.test(part) && !/[^aeiouy]{4}/i.test(part);
    if (!isWord) surprise += /\d/.test(part) ? 0.5 : part.length;
  }
  return surprise;
}
