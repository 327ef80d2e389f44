import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { shellQuoted } from '../../../platform/system/shell-quoted.ts';
import type { Launch } from './supervisor/messages.ts';

const MARK = '(dry run) ';
/** Run before each prompt, since a theme may build the prompt anew each time. */
const markPrompt = `case $PS1 in *'${MARK}'*) ;; *) PS1='${MARK}'$PS1 ;; esac`;

const bashLogin = `[ -r /etc/profile ] && . /etc/profile
if [ -r ~/.bash_profile ]; then . ~/.bash_profile; elif [ -r ~/.bash_login ]; then . ~/.bash_login
elif [ -r ~/.profile ]; then . ~/.profile; fi`;
const bashHook = `if [[ $(declare -p PROMPT_COMMAND 2>/dev/null) == 'declare -a'* ]]; then PROMPT_COMMAND+=(${shellQuoted(markPrompt)})
else PROMPT_COMMAND+=$'\\n'${shellQuoted(markPrompt)}; fi`;

/** Its hook keeps itself last. A shell that is started from this one reads this file again. */
const zshenv = (own: string, given: string | undefined): string => `${restored('ZDOTDIR', given)}
[[ -r \${ZDOTDIR:-~}/.zshenv ]] && source \${ZDOTDIR:-~}/.zshenv
_dry_run_mark() { ${markPrompt}; [[ -n $ZDOTDIR ]] || export ZDOTDIR=${shellQuoted(own)} }
_dry_run_hook() {
  precmd_functions=(\${precmd_functions:#_dry_run_mark} _dry_run_mark)
  zle -N _dry_run_redraw; autoload -Uz add-zle-hook-widget; add-zle-hook-widget line-init _dry_run_redraw
}
_dry_run_redraw() { [[ $PS1 == *'${MARK}'* ]] || { _dry_run_mark; zle reset-prompt } }
[[ -o interactive ]] && precmd_functions+=(_dry_run_hook _dry_run_mark)`;

const fishHook = `function _dry_run_hook --on-event fish_prompt
  functions fish_prompt | string match -q '*_dry_run_prompt*'; and return
  functions -e _dry_run_prompt; functions -c fish_prompt _dry_run_prompt
  function fish_prompt; set -l lines (_dry_run_prompt); printf %s '${MARK}'; string join \\n -- $lines; end
end`;

function restored(name: string, value: string | undefined): string {
  return value === undefined ? `unset ${name}` : `export ${name}=${shellQuoted(value)}`;
}

/** Makes a shell's prompt say that it is in a dry run, whatever its start files set. They are still read as usual. */
export function withMarkedPrompt(launch: Launch, scratch: string): Launch {
  const { command, env, terminal } = launch;
  const start = command.findIndex((word) => basename(word) !== 'env' && !/^\w+=/.test(word));
  const [program = '', ...args] = command.slice(start);
  if (!terminal && !args.includes('-i')) return launch;
  function write(name: string, text: string): string {
    const file = join(scratch, launch.id, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${text}\n`);
    return file;
  }
  const withArguments = (words: string[]): string[] => [...command.slice(0, start + 1), ...words];
  // These reach a shell that some other program starts, unless its start files overrule them.
  const marked = { ...env, PROMPT_COMMAND: [env.PROMPT_COMMAND, markPrompt].filter(Boolean).join('\n') };
  const shell = basename(program);
  if (shell === 'zsh') {
    const own = join(scratch, launch.id);
    write('.zshenv', zshenv(own, env.ZDOTDIR));
    return { ...launch, env: { ...marked, ZDOTDIR: own, PS1: `${MARK}%m%# ` } };
  }
  if (shell === 'fish') return { ...launch, env: marked, command: withArguments(['-C', fishHook, ...args]) };
  if (/^(sh|dash|ash|m?ksh)$/.test(shell)) {
    const file = write('env', `${restored('ENV', env.ENV)}\n[ -r "$ENV" ] && . "$ENV"\n${markPrompt}`);
    return { ...launch, env: { ...marked, ENV: file, PS1: `${MARK}${env.PS1 ?? '$ '}` } };
  }
  if (shell !== 'bash' || !args.every((word) => /^(-[il]+|--login)$/.test(word))) return { ...launch, env: marked };
  // A login shell takes no file of ours, so that file does what one would.
  const usual = args.some((word) => word.includes('l')) ? bashLogin : '[ -r ~/.bashrc ] && . ~/.bashrc';
  const file = write('bashrc', `${usual}\n${bashHook}`);
  return { ...launch, env: marked, command: withArguments(['--rcfile', file, '-i']) };
}
