/** Reads a name and a value from each line, as pasted from a `.env` file or a request. Else, the line at fault. */
export function readPairs(text: string): Record<string, string> | number {
  const pairs: [string, string][] = [];
  for (const [index, line] of text.split('\n').entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const [, name, value = ''] = /^(?:export\s+)?([\w.-]+)\s*[:=]\s*(.*)$/.exec(line.trim()) ?? [];
    if (!name) return index + 1;
    pairs.push([name, value.replace(/^(["'])(.*)\1$/, '$2')]);
  }
  return Object.fromEntries(pairs);
}
