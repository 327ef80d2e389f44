/** `outputFilePaths` and `OUTPUT_FILE_PATHS` both give "output file path". */
export function wordsOf(name: string): string {
  return name
    .replace(/([A-Z]{2,})s(?![a-z])/g, '$1')
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/([A-Z])([A-Z][a-z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean)
    .map((word) => word.replace(/(?<=..)ies$/, 'y').replace(/(?<=..[^su])s$/, ''))
    .join(' ');
}

/** What a docstring says of one argument, as in "path (str): Where to save" or ":param path: Where to save". */
export function argumentNote(docstring: string, name: string): string {
  for (const line of docstring.split('\n')) {
    const [, named, note] =
      /^[\s*`-]{0,20}(?::param )?(\w+)[*`]{0,2} ?(?:\([^)]{0,80}\))? ?[:–-] ?(.+)/.exec(line) ?? [];
    if (named === name) return note as string;
  }
  return '';
}
