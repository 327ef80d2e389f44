import escapeStringRegexp from 'escape-string-regexp';

/** The source of a pattern that matches any of the texts as they are, the longest first. */
export function anyOf(texts: string[]): string {
  return [...new Set(texts)]
    .sort((a, b) => b.length - a.length)
    .map(escapeStringRegexp)
    .join('|');
}
