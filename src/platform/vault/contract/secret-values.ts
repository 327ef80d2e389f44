import { MARKER_START, secretLimits } from './secrets.ts';

const steering = [
  /^(LD|DYLD|BASH|HERMES|SHARELET|XDG|LC|GIT_CONFIG|NPM_CONFIG)_/,
  /^PYTHON(PATH|HOME|STARTUP|USERBASE|EXECUTABLE|NOUSERSITE|INSPECT|WARNINGS|BREAKPOINT)$/,
  /^(NODE_(OPTIONS|PATH|EXTRA_CA_CERTS|TLS_REJECT_UNAUTHORIZED)|PERL5?(LIB|OPT)|RUBY(LIB|OPT)|_?JAVA_(TOOL_)?OPTIONS)$/,
  /^GIT_(SSH|SSH_COMMAND|EXEC_PATH|SHELL|DIR|EDITOR|PAGER|ASKPASS|EXTERNAL_DIFF|PROXY_COMMAND)$/,
  /^(PATH|PATHEXT|COMSPEC|SHELL|BROWSER|EDITOR|VISUAL|PAGER|HOME|USER|PWD|OLDPWD|TMPDIR|TERM|LANG|GCONV_PATH|_)$/,
  /^(BASH|BASHOPTS|BASHPID|SHELLOPTS|ENV|IFS|CDPATH|GLOBIGNORE|PS[0-4]|PROMPT_COMMAND|ZDOTDIR|E?UID|PPID|RANDOM|SECONDS)$/,
  /^((HTTPS?|ALL|NO)_PROXY|(SSH|SUDO)_ASKPASS|SSL_CERT_(FILE|DIR)|(CURL|REQUESTS)_CA_BUNDLE)$/,
];

export type NameFault = 'malformed' | 'steering';
export type ValueFault = 'empty' | 'too_long' | 'not_text' | 'marker';

/** None of them repeats what was typed, which may be the secret itself in the wrong place. */
export const faultMessages: Record<NameFault | ValueFault, string> = {
  malformed: `A name has at most ${secretLimits.nameLength} letters, digits and underscores, and starts with no digit, as in DEPLOY_TOKEN.`,
  steering: 'A variable of that name steers how programs run. Choose another name.',
  empty: 'The value is empty.',
  too_long: `The value is longer than ${secretLimits.valueBytes / 1024} KiB.`,
  not_text:
    'The value is not UTF-8 text, or holds a NUL, which no environment variable can. Save it as UTF-8, or give it as base64.',
  marker: 'That is the marker which stands for a masked secret, not the secret itself.',
};

export function nameFault(name: string): NameFault | undefined {
  if (!/^[A-Za-z_]\w*$/.test(name) || name.length > secretLimits.nameLength) return 'malformed';
  return steering.some((pattern) => pattern.test(name.toUpperCase())) ? 'steering' : undefined;
}

export function valueFault(value: string): ValueFault | undefined {
  if (value.trim() === '') return 'empty';
  if (new TextEncoder().encode(value).length > secretLimits.valueBytes) return 'too_long';
  if (value.includes('\0') || /\p{Surrogate}/u.test(value)) return 'not_text';
  return value.includes(MARKER_START) ? 'marker' : undefined;
}

/** Undefined unless it is UTF-8. */
export function textOfFile(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** A single line loses the line ends and blank lines that `echo`, an editor or a paste put around it. Longer text is kept whole. */
export function withoutLineEnd(text: string): string {
  const lines = text.split(/[\r\n]+/).filter((line) => line.trim());
  return lines.length === 1 ? (lines[0] as string) : text;
}
