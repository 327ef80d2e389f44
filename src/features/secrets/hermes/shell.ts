import { type Command, forEachChild, type ParsedScript, parse, type SyntaxNode } from 'unbash';
import { Refusal } from '../../../platform/contract/errors.ts';
import { shellQuoted } from '../../../platform/system/shell-quoted.ts';
import { secretReference } from '../../../platform/vault/contract/secrets.ts';

/**
 * How the shell reads a stretch of text. In `literal`, a here-document with a quoted delimiter, nothing expands.
 * `unknown` is where the parser cannot tell us, and `script` is the whole quoted script of an inner shell.
 */
type Quoting = 'none' | 'single' | 'ansi' | 'double' | 'literal' | 'unknown' | 'script';

/** Any other node is read like the one that holds it. */
const quotings: Partial<Record<SyntaxNode['type'], Quoting>> = {
  Script: 'none',
  SingleQuoted: 'single',
  AnsiCQuoted: 'ansi',
  DoubleQuoted: 'double',
  LocaleString: 'double',
  ArithmeticExpansion: 'double',
  HereDocBody: 'double',
  HereDocDelimiter: 'literal',
};

const variable = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})/;
const references = new RegExp(String.raw`\\.|\$\$|${secretReference.source}|${variable.source}`, 'gs');

const innerShell = /^(timeout \S+ )?(\/\S*\/)?(ba|da|z)?sh( -[a-z]+)* -[a-z]*c$/;
const plainlyQuoted = /^('[^']*'|"([^"\\`$]|\$(?!\())*")$/;

/** Makes each `{{secret:NAME}}`, and each unquoted `$NAME` of these, expand to one whole word. */
export function withExpansions(command: string, names: string[]): string {
  return stretchesOf(command)
    .map(([text, quoting]) =>
      quoting === 'script'
        ? leftToInnerShell(text, names)
        : text.replace(references, (all, alias?: string, bare?: string, braced?: string) => {
            if (alias !== undefined) return expansion(alias, quoting);
            const name = bare ?? braced ?? '';
            return (quoting === 'none' || quoting === 'unknown') && names.includes(name)
              ? expansion(name, quoting)
              : all;
          }),
    )
    .join('');
}

/** Expanded by the outer shell, a value would become part of the inner one's script, and of its arguments. */
function leftToInnerShell(quoted: string, names: string[]): string {
  const script = quoted.slice(1, -1);
  // It may be for a shell other than bash, so it is parsed only if it must change.
  if (!script.includes('{{') && !names.some((name) => script.includes(name))) return quoted;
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

function expansion(name: string, quoting: Exclude<Quoting, 'script'>): string {
  const plain = `\${${name}}`;
  if (quoting === 'literal') {
    throw new Refusal(
      'invalid_request',
      `Nothing expands in a here-document with a quoted delimiter. Put "# $${name}" on a line before it, and read the variable from the environment.`,
    );
  }
  if (quoting === 'unknown') {
    throw new Refusal('invalid_request', `${name} cannot be quoted safely in backticks that hold escapes. Use $(…).`);
  }
  return { none: `"${plain}"`, single: `'"${plain}"'`, ansi: `'"${plain}"$'`, double: plain }[quoting];
}

/** Cuts a command wherever its quoting changes. Refuses one that does not parse, as its quoting would be a guess. */
function stretchesOf(command: string): [text: string, quoting: Quoting][] {
  const byCharacter = new Array<Quoting>(command.length);

  /** `offset` is where the text that the node's positions count from begins in the command. */
  function visit(node: SyntaxNode, offset: number): void {
    const mark = ({ pos, end }: SyntaxNode, quoting: Quoting): void =>
      void byCharacter.fill(quoting, offset + pos, offset + end);
    const [fault] = (node.type === 'Script' && (node as ParsedScript).errors) || [];
    if (fault)
      throw new Refusal('invalid_request', `The command was not run, as it is not valid bash: ${fault.message}.`);
    const quoting = quotings[node.type];
    if (quoting) mark(node, quoting);
    if ('script' in node) {
      // Backticks with a backslash in them are parsed from a copy, whose positions fit only if no escape was undone.
      const copy = node.script?.source;
      if (!node.script || (copy !== undefined && copy !== node.text.slice(1, -1))) mark(node, 'unknown');
      else visit(node.script, copy === undefined ? offset : offset + node.pos + 1);
      return;
    }
    const script = node.type === 'Command' ? innerScriptOf(node) : undefined;
    forEachChild(node, (child) => (child === script ? mark(child, 'script') : visit(child, offset)));
    if (node.type === 'HereDoc' && node.delimiter?.quoted) mark(node.body, 'literal');
  }
  // A reference is one word to us, whatever bash would make of its braces and spaces.
  visit(parse(command.replace(secretReference, (all) => '_'.repeat(all.length))), 0);

  const stretches: [string, Quoting][] = [];
  for (const [at, quoting = 'none'] of byCharacter.entries()) {
    const last = stretches.at(-1);
    if (last?.[1] === quoting) last[0] += command.charAt(at);
    else stretches.push([command.charAt(at), quoting]);
  }
  return stretches;
}

/** The script, in plain quotes, of a shell that the command starts directly and that so inherits the variables. */
function innerScriptOf({ prefix, name, args }: Command): SyntaxNode | undefined {
  if (!name || prefix.length > 0) return undefined;
  let before = name.text;
  for (const word of args.slice(0, 16)) {
    if (innerShell.test(before)) return plainlyQuoted.test(word.text) ? word : undefined;
    before += ` ${word.text}`;
  }
  return undefined;
}
