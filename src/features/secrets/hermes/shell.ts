import { Refusal } from '../../../platform/contract/errors.ts';
import { shellQuoted } from '../../../platform/system/shell-quoted.ts';
import { secretReference } from '../../../platform/vault/contract/secrets.ts';

/** How the shell reads a stretch of text. In `literal`, a here-document with a quoted delimiter, nothing expands. */
type Quoting = 'none' | 'single' | 'ansi' | 'double' | 'literal' | 'comment';

const variable = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})/;
const references = new RegExp(String.raw`\\.|${secretReference.source}|${variable.source}`, 'gs');
const hereDocument = /<<-?[ \t]*(\\|['"])?([^\s'";&|()<>]+)['"]?/y;

/** A shell that a command starts directly, which inherits the variables, and its script in plain quotes. */
const innerShell =
  /(?<=(?:^|[;&|(\n])[ \t]*(?:timeout \S+ +)?(?:\/\S*\/)?(?:ba|da|z)?sh(?: +-[a-z]+)* +-[a-z]*c +)(?:'[^']*'|"(?:[^"\\`$]|\$(?!\())*")(?=$|[\s;&|)])/y;

/** Each `$NAME` and `${NAME…}`, quoted or not, since an inner shell may expand it. */
export function variablesIn(command: string): string[] {
  return [...new Set(Array.from(command.matchAll(/\$\{?#?([A-Za-z_]\w*)/g), ([, name = '']) => name))];
}

/** Makes each `{{secret:NAME}}`, and each unquoted `$NAME` of these, expand to one whole word. */
export function withExpansions(command: string, names: string[]): string {
  return stretchesOf(command)
    .map(([text, quoting]) =>
      quoting === 'script'
        ? leftToInnerShell(text, names)
        : text.replace(references, (all, alias?: string, bare?: string, braced?: string) => {
            if (alias !== undefined) return expansion(alias, quoting);
            const name = bare ?? braced ?? '';
            return quoting === 'none' && names.includes(name) ? expansion(name, quoting) : all;
          }),
    )
    .join('');
}

/** Expanded by the outer shell, a value would become part of the inner one's script, and of its arguments. */
function leftToInnerShell(quoted: string, names: string[]): string {
  const script = quoted.slice(1, -1);
  if (quoted.startsWith("'")) return shellQuoted(withExpansions(script, names));
  const parts = stretchesOf(script).map(([text, quoting]) =>
    text.replace(references, (all, alias?: string, bare?: string, braced?: string) => {
      const name = alias ?? bare ?? braced ?? '';
      if (alias === undefined && !names.includes(name)) return all;
      // The script has no double quotes, so a script inside it is in single ones.
      return expansion(name, quoting === 'script' ? 'single' : quoting).replace(/["$]/g, '\\$&');
    }),
  );
  return `"${parts.join('')}"`;
}

function expansion(name: string, quoting: Quoting): string {
  const plain = `\${${name}}`;
  if (quoting === 'literal') {
    throw new Refusal(
      'invalid_request',
      `Nothing expands in a here-document with a quoted delimiter. Put "# $${name}" on a line before it, and read the variable from the environment.`,
    );
  }
  return { none: `"${plain}"`, single: `'"${plain}"'`, ansi: `'"${plain}"$'`, double: plain, comment: plain }[quoting];
}

function stretchesOf(command: string): [text: string, quoting: Quoting | 'script'][] {
  const stretches: [string, Quoting | 'script'][] = [];
  /** What is open, by its closing character. */
  const open: string[] = [];
  const documents: { delimiter: string; isQuoted: boolean }[] = [];
  let at = 0;

  const ahead = (pattern: RegExp): RegExpExecArray | null => Object.assign(pattern, { lastIndex: at }).exec(command);
  function take(length: number, quoting: Quoting | 'script'): void {
    const [text, last] = [command.slice(at, at + length), stretches.at(-1)];
    if (last?.[1] === quoting) last[0] += text;
    else stretches.push([text, quoting]);
    at += length;
  }
  function takes(pattern: RegExp, quoting: Quoting | 'script'): boolean {
    const found = ahead(pattern);
    if (found) take(found[0].length, quoting);
    return found !== null;
  }
  function takeDocuments(): void {
    for (const { delimiter, isQuoted } of documents.splice(0)) {
      for (let line = ''; at < command.length && line.trim() !== delimiter; ) {
        line = ahead(/[^\n]*\n?/y)?.[0] ?? '';
        take(line.length, isQuoted ? 'literal' : 'double');
      }
    }
  }

  while (at < command.length) {
    const inside = open.at(-1);
    const quoting = inside === '"' ? 'double' : 'none';
    if (takes(/\\./sy, quoting)) continue;
    if (command[at] === inside) {
      open.pop();
      take(1, quoting);
    } else if (takes(/\$\(/y, quoting)) open.push(')');
    else if (takes(/`/y, quoting)) open.push('`');
    else if (inside === '"') take(1, quoting);
    else if (/['"]/.test(command.charAt(at)) && takes(innerShell, 'script')) continue;
    else if (takes(/"/y, 'double')) open.push('"');
    else if (takes(/\(/y, quoting)) open.push(')');
    else if (takes(/\n/y, quoting)) takeDocuments();
    else if (takes(/\$'(\\.|[^\\'])*'?/sy, 'ansi') || takes(/'[^']*'?/y, 'single')) continue;
    else if (takes(/(?<=^|[\s;&|(])#.*/y, 'comment') || takes(/<<</y, quoting)) continue;
    else {
      const [opening = ' ', quote, delimiter] = ahead(hereDocument) ?? [];
      if (delimiter) documents.push({ delimiter, isQuoted: quote !== undefined });
      take(opening.length, quoting);
    }
  }
  return stretches;
}
