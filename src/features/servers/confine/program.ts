import { basename, delimiter, dirname, join, resolve } from 'node:path';
import {
  companionsOf,
  editablesIn,
  headOf,
  installationOf,
  interpreterOf,
  isBinary,
  isEnvironment,
  isExecutable,
  sitePackagesOf,
  textOf,
} from '../../../platform/sandbox/installs.ts';
import {
  codeFile,
  entriesOf,
  envFile,
  foldersUpFrom,
  isFile,
  isFolder,
  manifest,
  realHome,
  realPath,
  statOf,
} from '../../../platform/sandbox/paths.ts';
import { isInside } from '../../../platform/system/is-inside.ts';
import type { CommandLaunch } from '../launch.ts';
import { type Mentions, mentionsIn, sourceFilesIn } from './mentions.ts';
import { commandWords, pathsIn, wordsOf } from './names.ts';

/** Names where code is, and no data. */
const codeLabel =
  /^(cd|--(directory|project|prefix|from|with-editable|with-requirements|cwd)|PYTHONPATH|NODE_PATH|VIRTUAL_ENV|CLASSPATH|-cp|JAVA_HOME|PYTHONHOME)$/;
const movesFolder = /^(cd|--directory|--prefix|--cwd)$/;
const projectRunner = /^(uv|poetry|pdm|hatch|pipenv|npm|pnpm|yarn|bun|deno|go|bundle)$/;
const interpreter = /^(node|tsx|ts-node|python[\d.]*)$/;
/** What a runtime looks for beside a script, or in a folder above it. */
const foundFromBelow = /^(node_modules|package\.json|\.(python|node|ruby)-version|\.tool-versions|\.nvmrc)$/;
const alwaysInHome = ['.cache/ms-playwright', '.cache/puppeteer', '.local/share/fonts', '.fonts'];
const MOST_SOURCES = 1000;

/** A server's own code and all that it needs to run, found without running it. */
export class Program {
  /** To be shown read-only, as they are spelled. */
  readonly paths = new Set<string>();
  /** The paths in the launch that name the program, and so no data. */
  readonly named = new Set<string>();
  /** What its own code mentions, without its dependencies'. */
  readonly sources: Mentions[] = [];
  /** Folders that hold a script among the owner's other files. */
  readonly looseFolders = new Set<string>();
  /** What the code names in those folders, other than code. */
  readonly besideScripts = new Set<string>();
  /** The folder that relative paths start from, after any `cd` or `--directory`. */
  base: string;
  readonly #cwd: string;
  readonly #searchPath: string[];
  readonly #modulePath = new Set<string>();
  readonly #sourceFiles = new Set<string>();
  readonly #modules = new Set<string>();
  readonly #seen = new Set<string>();

  private constructor({ cwd, env }: Required<CommandLaunch>) {
    this.#cwd = realPath(cwd);
    this.base = cwd;
    this.#searchPath = (env.PATH ?? '').split(delimiter).filter((folder) => folder.startsWith('/'));
  }

  static async of(launch: Required<CommandLaunch>): Promise<Program> {
    const program = new Program(launch);
    program.#addLaunch(launch);
    program.#addSearchPath();
    await program.#followSources();
    for (const path of alwaysInHome.map((name) => join(realHome(), name)).filter(isFolder)) program.paths.add(path);
    return program;
  }

  #addLaunch(launch: CommandLaunch): void {
    const words = wordsOf(launch);
    const line = commandWords(launch);
    const runner = line
      .map((word) => basename(word))
      .find(
        (word, index) =>
          projectRunner.test(word) &&
          !/^(dlx|x|exec|tool)$/.test(line[index + 1] ?? '') &&
          (index === 0 || /sh$|env$/.test(line[0] as string)),
      );
    const isRunner = runner !== undefined;
    for (const [index, word] of words.entries()) {
      const previous = basename(line[index - 1] ?? '');
      // Many servers have a --directory of their own, for their data.
      const isForRunner =
        !word.label.startsWith('--') || (isRunner && !line.slice(0, index).some((each) => codeFile.test(each)));
      const isCodeFolder = (codeLabel.test(word.label) && isForRunner) || interpreter.test(previous);
      if (word.label === '-m') this.#modules.add(word.text.split('.')[0] as string);
      const texts = word.label === 'NODE_OPTIONS' ? word.text.split(/[\s=]/) : [word.text];
      for (const path of texts.flatMap((text) => pathsIn({ ...word, text }, this.base)).filter(statOf)) {
        if (isFolder(path) ? !isCodeFolder : !(codeFile.test(path) || isExecutable(path) || isCodeFolder)) continue;
        this.named.add(path);
        if (isFolder(path)) this.#addProject(path, previous === 'node');
        else this.#addFile(path, true);
        if (isFolder(path) && movesFolder.test(word.label)) this.base = path;
      }
    }
    if (runner)
      this.#addProject(foldersUpFrom(this.base).find(hasManifest) ?? this.base, /^(npm|pnpm|yarn|bun)$/.test(runner));
    if (this.#modules.size > 0) this.#modulePath.add(this.base);
    const bins = [
      ...[...this.named].map((folder) => join(folder, 'bin')),
      ...[...this.looseFolders].flatMap((folder) => ['.venv/bin', 'node_modules/.bin'].map((bin) => join(folder, bin))),
      ...this.#searchPath,
    ];
    for (const [index, word] of line.entries()) {
      const isCommand = index === 0 || line.slice(0, index).some((each) => /(^|\/)(\w*sh|env|run|exec)$/.test(each));
      const found = isCommand && !word.includes('/') && bins.map((bin) => join(bin, word)).find(isExecutable);
      if (found) this.#addFile(found, true);
    }
  }

  /** A server may call any program on its PATH. A script there may be personal, and is left out. */
  #addSearchPath(): void {
    for (const folder of new Set(this.#searchPath)) {
      const real = realPath(folder);
      if (/^\/(usr\/)?s?bin$/.test(real)) continue;
      for (const entry of entriesOf(folder)) {
        // Only a symlink can lead out of what is shown already.
        if (!entry.isSymbolicLink() && (real.startsWith('/usr/') || this.paths.has(folder))) continue;
        const path = join(folder, entry.name);
        if (!isExecutable(path) || !(installationOf(realPath(path), this.#cwd) || isBinary(path))) continue;
        this.#addFile(path, false);
        if (!this.paths.has(folder) && installationOf(join(real, entry.name), this.#cwd)) this.paths.add(folder);
      }
    }
  }

  /** `isOwn`: it is the server itself, and not only something that the server may call. */
  #addFile(path: string, isOwn: boolean): void {
    if (this.#seen.has(path)) return;
    this.#seen.add(path);
    this.paths.add(path);
    const real = realPath(path);
    // An environment's interpreter is a link out of it, so both ends count.
    for (const each of new Set([join(realPath(dirname(path)), basename(path)), real])) this.#addInstallation(each);
    if (!isOwn) return;
    for (const prefix of [dirname(dirname(path)), '/usr/local', join(realHome(), '.local')]) {
      for (const folder of sitePackagesOf(prefix)) this.#modulePath.add(folder);
    }
    if (isBinary(real)) return;
    if (basename(dirname(real)) === 'shims') this.#addShimmed(real);
    else this.#addInterpreted(real);
  }

  #addInterpreted(real: string): void {
    const head = headOf(real);
    const runs = interpreterOf(real, this.#searchPath);
    if (runs) this.#addFile(runs, true);
    const entry = /^(?:#!.*python|'''exec')[\s\S]*?^from (\w+)[\w.]* import [\s\S]*sys\.exit/m.exec(head)?.[1];
    if (entry && basename(dirname(real)) === 'bin') this.#modules.add(entry);
    else this.#addScript(real);
  }

  #addInstallation(path: string): void {
    for (const folder of installationOf(path, this.#cwd) ?? []) {
      if (this.paths.has(folder)) continue;
      this.paths.add(folder);
      const base = /^home *= *(.+)$/m.exec(textOf(join(folder, 'pyvenv.cfg')))?.[1];
      if (base) this.#addFile(join(folder, 'bin/python'), false);
    }
  }

  /** A version manager's shim stands for a program of that name in one of its versions. */
  #addShimmed(shim: string): void {
    const versions = join(shim, '../../versions');
    for (const { name } of entriesOf(versions)) {
      const program = join(versions, name, 'bin', basename(shim));
      if (isFile(program)) this.#addFile(program, true);
    }
  }

  #addScript(script: string): void {
    this.#sourceFiles.add(script);
    const above = foldersUpFrom(dirname(script));
    const root = above.find((folder) => hasManifest(folder) && !isInside(folder, realHome()));
    const isInstalled =
      installationOf(script, this.#cwd) || (/^\/(usr|nix|gnu)\//.test(script) && !isInside(this.#cwd, script));
    if (isInstalled) {
      // npm itself is a script too, but it is not the server.
      if (root && !/\/node_modules\/(npm|pnpm|yarn|corepack|tsx|ts-node)$/.test(root)) this.#addSources(root);
      else if (root) this.#sourceFiles.delete(script);
      return;
    }
    const [own = ''] = above;
    const isPackage = isFile(join(own, '__init__.py')) || (root !== undefined && root !== own);
    if (isPackage && !this.#isPersonal(own)) this.paths.add(own);
    for (const folder of root ? above.slice(0, above.indexOf(root) + 1) : [own]) this.#addProject(folder);
  }

  /** Of a folder that may hold anything, only what a runtime looks for, and later what the code names. */
  #addProject(spelled: string, isStarted = false): void {
    const folder = realPath(spelled);
    if (isStarted) this.#addStartScript(folder);
    if (this.looseFolders.has(folder)) return;
    // JAVA_HOME and VIRTUAL_ENV name an installation, not a project.
    const program = ['java', 'python'].map((name) => join(folder, 'bin', name)).find(isExecutable);
    if (program) this.#addFile(program, false);
    if (program && installationOf(program, this.#cwd)) return;
    this.looseFolders.add(folder);
    this.#modulePath.add(folder);
    for (const { name } of entriesOf(folder)) {
      const path = join(folder, name);
      if (manifest.test(name) || (/^README/.test(name) && isFile(join(folder, 'pyproject.toml')))) this.paths.add(path);
      else if (/^\.?venv$/.test(name) && isEnvironment(path)) this.#addFile(join(path, 'bin/python'), true);
    }
    for (const parent of foldersUpFrom(folder)) {
      for (const { name } of entriesOf(parent).filter((entry) => foundFromBelow.test(entry.name))) {
        this.paths.add(join(parent, name));
        if (name === 'node_modules') this.#addLinkedPackages(join(parent, name));
      }
    }
  }

  /** What `npm start` or `node FOLDER` runs. */
  #addStartScript(folder: string): void {
    const { main = 'index.js', scripts } = JSON.parse(textOf(join(folder, 'package.json')) || '{}');
    for (const word of `${main} ${scripts?.start ?? ''}`.split(/\s+/)) {
      if (codeFile.test(word) && isFile(resolve(folder, word))) this.#addFile(resolve(folder, word), true);
    }
  }

  /** The packages of a workspace, or those of `npm link`. */
  #addLinkedPackages(packages: string): void {
    for (const entry of entriesOf(packages)) {
      const path = join(packages, entry.name);
      if (entry.name.startsWith('@')) this.#addLinkedPackages(path);
      else if (entry.isSymbolicLink() && isFolder(path) && !this.#isPersonal(realPath(path))) this.paths.add(path);
    }
  }

  #addSources(folder: string): void {
    if (this.#seen.has(folder)) return;
    this.#seen.add(folder);
    this.paths.add(folder);
    for (const companion of companionsOf(folder)) this.#addSources(companion);
    for (const file of sourceFilesIn(folder)) this.#sourceFiles.add(file);
  }

  #addModules(): void {
    for (const folder of this.#modulePath) {
      const editables = /(site|dist)-packages$/.test(folder) ? editablesIn(folder) : [];
      for (const editable of editables) {
        if (!this.#isPersonal(realPath(editable)) && !hasManifest(editable)) this.paths.add(editable);
        this.#modulePath.add(editable).add(dirname(editable));
        if (hasManifest(editable)) this.#addProject(editable);
      }
      // `pip install --user` puts packages here.
      if (isInside(join(realHome(), '.local/lib'), folder)) this.paths.add(folder);
      for (const path of [...this.#modules].map((name) => join(folder, name))) {
        if (isFile(`${path}.py`)) this.#addFile(`${path}.py`, true);
        else if (isFolder(path) && !this.#isPersonal(realPath(path))) this.#addSources(realPath(path));
      }
    }
  }

  /** Reading a source can show more of a loose folder, and so more sources. */
  async #followSources(): Promise<void> {
    this.#addModules();
    for (const file of this.#sourceFiles) {
      if (this.sources.length >= MOST_SOURCES) break;
      const mentions = await mentionsIn(file);
      this.sources.push(mentions);
      for (const folder of this.looseFolders) if (isInside(folder, file)) this.#addMentioned(folder, mentions);
    }
  }

  #addMentioned(folder: string, mentions: Mentions): void {
    const { names, paths, modules } = mentions;
    for (const { name } of entriesOf(folder)) {
      const path = join(folder, name);
      const isImported = modules.has(name.replace(codeFile, ''));
      if (isFile(path) && codeFile.test(name)) {
        if (isImported || names.has(name) || (name === '__init__.py' && this.paths.has(folder)))
          this.#addFile(path, true);
      } else if (isFile(path)) {
        if (name.includes('.') && names.has(name) && !manifest.test(name) && !envFile.test(name))
          this.besideScripts.add(path);
      } else if (
        (isImported || paths.has(name)) &&
        !this.#isPersonal(realPath(path)) &&
        !/^(\.git|node_modules)$/.test(name)
      ) {
        if (isEnvironment(path)) this.#addFile(join(path, 'bin/python'), true);
        else if (sourceFilesIn(path).length > 0) this.#addCodeFolder(path, mentions);
        else if (paths.has(name) && isFolder(path)) this.besideScripts.add(path);
      }
    }
  }

  /** It is shown whole, as code may load its files by any name. Only those that are named are the server's own. */
  #addCodeFolder(folder: string, mentions: Mentions): void {
    if (realPath(folder) === folder) this.looseFolders.add(folder);
    this.paths.add(folder);
    if (this.looseFolders.has(folder)) this.#addMentioned(folder, mentions);
    for (const index of ['index.js', 'index.ts'].map((name) => join(folder, name)))
      if (isFile(index)) this.#addFile(index, true);
  }

  #isPersonal(folder: string): boolean {
    return isInside(folder, this.#cwd) || isInside(folder, realHome());
  }
}

function hasManifest(folder: string): boolean {
  return ['package.json', 'pyproject.toml', 'deno.json', 'go.mod'].some((name) => isFile(join(folder, name)));
}
