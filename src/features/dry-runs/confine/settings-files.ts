import { basename, dirname, join, resolve } from 'node:path';
import { textOf } from '../../../platform/sandbox/installs.ts';
import { entriesOf, foldersUpFrom, isFile, statOf } from '../../../platform/sandbox/paths.ts';
import { isInside } from '../../../platform/system/is-inside.ts';
import { mentionsCredential } from '../../../platform/vault/credential-names.ts';
import { withoutKeys } from './environment.ts';
import { placesOf, type Variables } from './tool-folders.ts';

const shellFiles =
  `.profile .bash_profile .bash_login .bashrc .bash_aliases .bash_logout .zshenv .zprofile .zshrc .zlogin
  .p10k.zsh .fzf.bash .fzf.zsh .config/fish/config.fish .cargo/env .cargo/env.fish .deno/env`.split(/\s+/);
const shellFolders = ['.config/fish/conf.d', '.config/fish/functions', '.oh-my-zsh/custom'];
export const gitFiles: string[] = ['.gitconfig', '.config/git/config'];
const toolFiles =
  `.config/git/ignore .config/git/attributes .inputrc .editorconfig .tool-versions .python-version .nvmrc
  .node-version .ruby-version .config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml .condarc .mambarc .cargo/config.toml
  .conda/environments.txt .config/go/env .config/mise/config.toml .sdkman/etc/config .config/starship.toml`.split(
    /\s+/,
  );
/** A toolchain can have settings of its own, with a registry's login in them. */
const inToolchains = ['.npmrc', 'etc/npmrc', '.condarc', 'pip.conf'];
/** The other sections are about servers, mail and signing, none of which can work inside. */
const gitSections =
  /^(user|author|committer|platform|init|alias|color|column|diff|merge|pull|push|fetch|rebase|branch|tag|commit|status|log|pretty|grep|rerere|apply|advice|help|filter|lfs|safe|submodule|feature|index|extensions|remote|include|includeif)$/i;
/** What is a credential wherever it stands: a login in an address, a header's value, and tokens that have a known form. */
const credentialInText =
  /(?<=:\/\/)[^/\s@'"]*:[^/\s@'"$]+@|(?<=https?:\/\/)[^/\s@'"$]+@|(?<=\/t\/)[\w-]{16,}|(?<=\b(?:Bearer|Basic|Authorization: *token) )[\w.~+/=-]{6,}|(?<=(?:token|password|secret|api[_-]?key)[=:] ?)[\w.+-][\w.~+/=-]{5,}|\b(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_(?!config)|AKIA)[\w-]{16,}/gi;
/** A password among a command's arguments, as in an alias. */
const passwordArgument =
  /(\b(?:mysql|mariadb)[\w-]* (?:[^\n;|&]* )?-p|\bsshpass +-p *|\bcurl (?:[^\n;|&]* )?(?:-u|--user) +['"]?[^\s:]+:| --(?:password|token|api-key) +)(\\?['"]?)(?![-$])[^\s'"\\;|&()`]+/g;
/** Formatters, linters and compilers look for these in the folders above, and use other rules in silence if there are none. */
const projectRules =
  /^(\.(editorconfig|(prettier|eslint|stylelint)rc(\.\w+)?|flake8|clang-(format|tidy)|rubocop\.yml|golangci\.\w+|nvmrc|(node|python|ruby)-version|tool-versions)|(prettier|eslint|stylelint)\.config\.\w+|biome\.jsonc?|tsconfig(\.[\w-]+)?\.json|(pyproject|\.?ruff|\.?rustfmt)\.toml)$/;
const MOST_GIT_FILES = 50;

/** For each file as it is spelled, what commands see in it. Latin-1 keeps every byte, whatever the encoding. */
export type Cleaned = Map<string, string>;

const read = (file: string): string => textOf(file, 'latin1');
const withoutCredentials = (text: string): string =>
  text
    .replace(credentialInText, (found) => (found.endsWith('@') ? '' : 'KEPT_OUT'))
    .replace(passwordArgument, '$1$2KEPT_OUT');

/** Only a value that is written out. One that a command works out has no key to give away. */
const literal = String.raw`(?:'[^']*'|"[^"$\x60\\]*"|[^\s;&|()'"$\x60\\])+(?=[\s;]|$)`;
const assignment = new RegExp(
  String.raw`((?:^[ \t#]*|(?<=[ \t;&]))(?:(?:export|declare|typeset|set)(?: +-\w+)* +)?)([A-Z][A-Z\d_]*)(=|(?<=\bset(?: +-\w+)* +\w+) )(${literal})`,
  'gm',
);

/** A shell script with its assignments of credentials made harmless, except for the `allowed` names. */
export function withoutAssignedKeys(script: string, allowed: string[]): string {
  const cleaned = script.replace(assignment, (whole, start: string, name: string, sign: string, value: string) => {
    return name in withoutKeys({ [name]: value }, allowed) ? whole : `${start}KEPT_OUT${sign}1`;
  });
  const isAllowed = (line: string): boolean => allowed.some((name) => new RegExp(`\\b${name}[= ]`).test(line));
  return cleaned.replace(/.+/g, (line) => (isAllowed(line) ? line : withoutCredentials(line)));
}

/** For INI, TOML and YAML: a setting whose name suggests a credential goes whole, with the lines that continue it. */
export function withoutLogins(settings: string): string {
  const setting =
    /^[ \t#;]*(?:- )?([^\s=#;[]+?)[ \t]*(?:=|: )[ \t]*(?:("""|\x27{3})[\s\S]*?\2|(?:.*\\\r?\n)*.*)\r?\n?/gm;
  // Of `//registry.example/:_authToken`, only the last part is the name.
  const isLogin = (name: string): boolean => mentionsCredential(name.replace(/^.*[/:]/, '')) || /header$/i.test(name);
  return withoutCredentials(settings.replace(setting, (whole, name: string) => (isLogin(name) ? '' : whole)));
}

/** The sections of git's settings that commands may see, without logins or signing. */
export function harmlessGitSettings(config: string): string {
  const sections = config
    .split(/^(?=[ \t]*\[)/m)
    .filter((text) => gitSections.test(/\[([\w-]*)/.exec(text)?.[1] ?? ''));
  // No signing key is in view, so a commit that must be signed would fail.
  return withoutLogins(sections.join('')).replace(/^[ \t]*([#;]|gpgsign\b).*\n?/gim, '');
}

/** The settings of shells, git and package managers in a home folder, without the credentials in them. */
export function settingsIn(home: string, variables: Variables[], allowedKeys: string[]): Cleaned {
  const cleaned: Cleaned = new Map();
  const existing = (names: string[]): string[] => placesOf(names, home, variables);
  const inFolders = existing(shellFolders).flatMap((folder) =>
    entriesOf(folder).flatMap(({ name }) => (/\.(fish|zsh)$/.test(name) ? join(folder, name) : [])),
  );
  // A login shell would set again the keys that the environment was rid of.
  for (const file of [...existing(shellFiles), ...inFolders].filter(isFile)) {
    cleaned.set(file, withoutAssignedKeys(read(file), allowedKeys));
  }
  for (const file of existing(toolFiles).filter(isFile)) cleaned.set(file, withoutLogins(read(file)));
  const configs = new Set(existing(gitFiles).filter(isFile));
  for (const file of configs) {
    const config = harmlessGitSettings(read(file));
    cleaned.set(file, config);
    for (const [, name, value = ''] of config.matchAll(
      /^[ \t]*(path|excludesfile|attributesfile) *= *"?([^"\r\n]+)/gim,
    )) {
      const named = resolve(
        dirname(file),
        Buffer.from(value.trim(), 'latin1')
          .toString()
          .replace(/^~(?=\/)/, home),
      );
      if (!isFile(named)) continue;
      if (name?.toLowerCase() !== 'path') cleaned.set(named, withoutLogins(read(named)));
      else if (configs.size < MOST_GIT_FILES) configs.add(named);
    }
  }
  return cleaned;
}

/** The files that shells' start files load in turn. One that stays private is shown empty, so that they start quietly. */
export function loadedBy(settings: Cleaned, home: string): string[] {
  const loading = /(?:^|[\s;&])(?:\.|source)[ \t]+["']?(?:~|\$HOME|\$\{HOME\})["']?\/([^\s"';&|)]+)/g;
  const names = [...settings.values()].flatMap((text) => Array.from(text.matchAll(loading), ([, name = '']) => name));
  return names.map((name) => join(home, name)).filter(isFile);
}

/** The settings inside a toolchain that have a credential in them, without it. */
export function settingsInToolchain(folder: string): Cleaned {
  const versions = basename(folder).endsWith('nvm') ? join(folder, 'versions/node') : undefined;
  const prefixes = [folder, ...(versions ? entriesOf(versions).map(({ name }) => join(versions, name)) : [])];
  const files = prefixes.flatMap((prefix) => inToolchains.map((name) => join(prefix, name))).filter(isFile);
  return new Map(files.map((file) => [file, withoutLogins(read(file))]));
}

/** For a subfolder of a repository, the rules of style and of the compiler that it inherits. */
export function rulesAbove(root: string, home: string): Cleaned {
  const folders = foldersUpFrom(root).filter((folder) => !isInside(folder, home));
  const top = folders.findIndex((folder) => statOf(join(folder, '.git')));
  const files = folders
    .slice(1, top + 1)
    .flatMap((folder) =>
      entriesOf(folder).flatMap((entry) =>
        entry.isFile() && projectRules.test(entry.name) ? join(folder, entry.name) : [],
      ),
    );
  return new Map(files.map((file) => [file, withoutCredentials(read(file))]));
}
