import escapeStringRegexp from 'escape-string-regexp';

/** Whether a whole name fits a pattern in which `*` stands for any text. It never backtracks, so any pattern is safe. */
export function matchesWildcard(pattern: string, name: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return name === first;
  let from = first.length;
  for (const part of rest) {
    const at = name.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return name.startsWith(first) && name.endsWith(last) && from <= name.length - last.length;
}

/** The same pattern as the source of a regular expression, for a program that cannot call `matchesWildcard`. */
export function wildcardSource(pattern: string): string {
  return pattern.split(/\*+/).map(escapeStringRegexp).join('[\\s\\S]*');
}
