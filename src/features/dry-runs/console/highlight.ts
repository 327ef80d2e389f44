import hljs from 'highlight.js/lib/common';

export interface Token {
  text: string;
  /** Such as `keyword` or `string`. */
  kind?: string;
}

/** Some grammars take quadratic time, so more than this stays plain. */
const MAX_CHARACTERS = 40_000;
const MAX_LINE = 1000;

/** The tokens of each line, or nothing for a language that is not known. */
export function highlighted(path: string, lines: string[]): Token[][] | undefined {
  const language = path.split(/[/.]/).pop() ?? '';
  const code = lines.join('\n');
  const isTooLong = code.length > MAX_CHARACTERS || lines.some((line) => line.length > MAX_LINE);
  if (isTooLong || !hljs.getLanguage(language)) return undefined;

  const result: Token[][] = [[]];
  const kinds: (string | undefined)[] = [];
  const { value } = hljs.highlight(code, { language, ignoreIllegals: true });
  // Read back into text, so that nothing from a file is ever parsed as HTML.
  for (const [piece, kind] of value.matchAll(/<span class="(?:hljs-)?([^" ]*)[^>]*>|<\/span>|\n|[^<\n]+/g)) {
    if (kind !== undefined) kinds.push(kind);
    else if (piece === '</span>') kinds.pop();
    else if (piece === '\n') result.push([]);
    else result.at(-1)?.push({ text: unescaped(piece), kind: kinds.at(-1) });
  }
  return result;
}

const entities: Record<string, string> = { '&lt;': '<', '&gt;': '>', '&quot;': '"', '&#x27;': "'", '&amp;': '&' };

function unescaped(html: string): string {
  return html.replace(/&[^;]+;/g, (entity) => entities[entity] ?? entity);
}
