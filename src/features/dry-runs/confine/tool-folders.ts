import { basename, dirname, join } from 'node:path';
import {
  editablesIn,
  installationOf,
  interpreterOf,
  isEnvironment,
  isExecutable,
  sitePackagesOf,
  toolchains,
} from '../../../platform/sandbox/installs.ts';
import { entriesOf, isFile, isFolder, realPath, statOf } from '../../../platform/sandbox/paths.ts';
import { isInside } from '../../../platform/system/is-inside.ts';

const words = (text: string): string[] => text.trim().split(/\s+/);
const under = (folder: string, names: string): string[] => words(names).map((name) => `${folder}/${name}`);

/** Beside the toolchains that confined servers know. Many tools keep a login next to these, so no parent is listed. */
const programsInHome = words(`
  bin .local/bin .local/lib .nvm .cargo/bin go/bin sdk .bun/bin .deno/bin .npm-global .npm-packages .yarn/bin .rvm
  .sdkman/bin .sdkman/src .sdkman/var .sdkman/libexec .sdkman/contrib .nodenv .goenv .jenv .ghcup .elan .opam .juliaup
  miniconda miniconda3 anaconda3 miniforge3 mambaforge micromamba .conda/envs .pixi/bin .pixi/envs .virtualenvs
  .local/pipx .local/share/pipx .local/share/uv/tools .local/share/pnpm .local/share/virtualenvs .local/share/pypoetry
  .local/share/gem .gem/ruby .config/yarn/global .nix-profile .linuxbrew .oh-my-zsh .fzf .local/share/fonts .fonts
  .terminfo .local/state/mise Library/pnpm Library/Python`);

/** Named one by one, since `.cache` also holds browsers' pages, mail and tokens. */
const toolCaches = `pip uv pypoetry pipenv pdm pre-commit yarn Yarn pnpm node node-gyp typescript deno go-build composer
  ms-playwright puppeteer Cypress electron prisma ccache sccache zig coursier rattler mise huggingface/hub torch`;
const cachesInHome = [
  ...words(`.npm/_cacache .npm/_npx .yarn/berry .pnpm-store .bun/install .cargo/registry .cargo/git go/pkg .conda/pkgs
    .m2/repository .m2/wrapper .gradle/caches .gradle/wrapper .gradle/jdks .ivy2/cache .nuget/packages .pub-cache/hosted`),
  ...under('.cache', toolCaches),
  ...under('Library/Caches', toolCaches),
];

/** The variable that moves each of these out of its usual place. */
const movedBy = Object.entries({
  '.cache': 'XDG_CACHE_HOME',
  '.config': 'XDG_CONFIG_HOME',
  '.local/share': 'XDG_DATA_HOME',
  '.cache/uv': 'UV_CACHE_DIR',
  '.cache/pip': 'PIP_CACHE_DIR',
  '.cache/ms-playwright': 'PLAYWRIGHT_BROWSERS_PATH',
  '.npm': 'npm_config_cache',
  '.nvm': 'NVM_DIR',
  '.pyenv': 'PYENV_ROOT',
  '.cargo': 'CARGO_HOME',
  '.rustup': 'RUSTUP_HOME',
  '.volta': 'VOLTA_HOME',
  '.asdf': 'ASDF_DATA_DIR',
  go: 'GOPATH',
  micromamba: 'MAMBA_ROOT_PREFIX',
  '.zshrc': 'ZDOTDIR',
});

export type Variables = Record<string, string | undefined>;

/** Each of these names in the home folder, and wherever a variable moves it. */
export function placesOf(names: string[], home: string, variables: Variables[]): string[] {
  const moved = movedBy.flatMap(([usual, variable]) =>
    [...new Set(variables.map((each) => each[variable]))]
      .filter((value): value is string => value?.startsWith('/') === true)
      .flatMap((value) =>
        variable === 'ZDOTDIR'
          ? names.filter((name) => /^\.z\w+$/.test(name)).map((name) => join(value, name))
          : names.filter((name) => isInside(usual, name)).map((name) => join(value, name.slice(usual.length))),
      ),
  );
  return [...names.map((name) => join(home, name)), ...moved].filter(statOf);
}

/** The toolchains and caches of one home folder. */
export function toolFoldersOf(home: string, variables: Variables[]): string[] {
  const known = toolchains('');
  return placesOf([...known, ...programsInHome, ...cachesInHome], home, variables).filter(isFolder);
}

/** All that the programs in these folders need. `isShown` says of a real path that it needs nothing more. */
export function programsIn(folders: string[], root: string, isShown: (real: string) => boolean): string[] {
  const found = new Set<string>();
  function addInstallation(path: string, withEditables: boolean): void {
    // An installer that keeps one folder for each release leaves no other mark.
    const release = /^.*\/(versions|releases)\/[^/]+(?=\/)/.exec(path)?.[0];
    for (const folder of installationOf(path, root) ?? (release ? [release] : [])) {
      if (found.has(folder)) continue;
      found.add(folder);
      if (!isEnvironment(folder)) continue;
      addProgram(join(folder, 'bin/python'), false);
      if (withEditables) for (const source of sitePackagesOf(folder).flatMap(editablesIn)) found.add(source);
    }
  }
  function addProgram(path: string, isInstalledTool: boolean): void {
    if (found.has(path) || !isExecutable(path)) return;
    found.add(path);
    // An environment's interpreter is a link out of it, so both ends count.
    const [spelled, real] = [join(realPath(dirname(path)), basename(path)), realPath(path)];
    for (const each of new Set([spelled, real])) if (!isShown(each)) addInstallation(each, isInstalledTool);
    const interpreter = isShown(real) ? undefined : interpreterOf(real, []);
    if (interpreter) addProgram(interpreter, isInstalledTool);
  }
  for (const folder of new Set(folders)) {
    const real = realPath(folder);
    // What the project's own links name is not for a command to choose.
    if (/^\/(usr\/)?s?bin$/.test(real) || isInside(root, real) || isInside(root, folder)) continue;
    const [isInView, isEnvironmentsOwn] = [isShown(real), isEnvironment(dirname(real))];
    if (/^(s?bin|\.bin|shims)$/.test(basename(real))) found.add(folder);
    if (isEnvironmentsOwn) addInstallation(join(real, 'python'), false);
    for (const entry of isEnvironmentsOwn ? [] : entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (!isInView || (entry.isSymbolicLink() && statOf(path) && !isShown(realPath(path)))) addProgram(path, true);
    }
  }
  // A project's dependencies can lie above it, or be linked from elsewhere.
  for (const environment of ['.venv', 'venv'].map((name) => realPath(join(root, name))).filter(isEnvironment)) {
    const python = realPath(join(environment, 'bin/python'));
    found.add(environment);
    if (isFile(python) && /^(python|pypy)[\d.]*t?$/.test(basename(python))) addProgram(python, false);
  }
  for (let folder = root; folder !== '/'; folder = dirname(folder)) {
    const packages = join(folder, 'node_modules');
    if (isFolder(packages) && basename(realPath(packages)) === 'node_modules') found.add(packages);
  }
  return [...found];
}
