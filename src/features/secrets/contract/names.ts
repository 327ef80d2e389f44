import { secretLimits } from './secrets.ts';

/** Variables that steer how programs run. A secret becomes a variable, so it cannot have such a name. */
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

/** Neither repeats what was typed, which may be the secret itself in the wrong place. */
export const nameMessages: Record<NameFault, string> = {
  malformed: `A name has at most ${secretLimits.nameLength} letters, digits and underscores, and starts with no digit, as in DEPLOY_TOKEN.`,
  steering: 'A variable of that name steers how programs run. Choose another name.',
};

export function nameFault(name: string): NameFault | undefined {
  if (!/^[A-Za-z_]\w*$/.test(name) || name.length > secretLimits.nameLength) return 'malformed';
  return steering.some((pattern) => pattern.test(name.toUpperCase())) ? 'steering' : undefined;
}
