import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { foldersUpFrom, isFile, isFolder, unlessAbsent } from '../../../platform/sandbox/paths.ts';
import type { CommandLaunch } from '../launch.ts';

const ASK_MILLISECONDS = 120_000;
const npxSwitch = /^(-[yq]|--(yes|quiet|silent|no|no-install|offline|prefer-\w+|ignore-\w+))$/;
const uvSwitch =
  /^(-[qvnU]+|--(no-(?!\w+-package).*|isolated|offline|refresh|quiet|verbose|upgrade|reinstall|native-tls|system-certs|managed-python|compile-bytecode|lfs))$/;

/** The caches of the other runners, by the command that uses them. */
const cachesByRunner: [RegExp, string[]][] = [
  [/^uvx?$/, ['.cache/uv']],
  [/^pipx$/, ['.cache/pipx']],
  [/^(pnpm|pnpx)$/, ['.cache/pnpm', '.local/share/pnpm', '.cache/node/corepack']],
  [/^yarn$/, ['.yarn/berry/cache', '.cache/node/corepack']],
  [/^bunx?$/, ['.bun/install/cache']],
  [/^deno$/, ['.cache/deno']],
  [/^poetry$/, ['.cache/pypoetry/virtualenvs']],
  [/^go$/, ['go/pkg/mod', '.cache/go-build']],
];

/** What runners in a command line have downloaded. They insist on writing there, so they get a throw-away layer. */
export function cachesOf(words: string[]): string[] {
  const used = cachesByRunner.filter(([runner]) => words.some((word) => runner.test(basename(word))));
  return used.flatMap(([, folders]) => folders.map((folder) => join(homedir(), folder))).filter(isFolder);
}

/**
 * The launch with the program that `npx` or `uvx` has installed in the runner's place. That needs no registry, none of
 * its credentials, and nothing else in the cache. `env` must be its complete environment.
 */
export async function withoutRunner(launch: CommandLaunch): Promise<CommandLaunch> {
  const line = [basename(launch.command), ...launch.args];
  const after = (...start: string[]): string[] | undefined =>
    start.every((word, index) => line[index] === word) ? line.slice(start.length) : undefined;
  const [forNpx, forUv] = [after('npx') ?? after('npm', 'exec'), after('uvx') ?? after('uv', 'tool', 'run')];
  const found = forNpx ? fromNpx(launch, forNpx) : forUv && (await fromUv(launch, forUv));
  if (!found || !isFile(join(found.bin, found.name))) return launch;
  const PATH = `${found.bin}${delimiter}${launch.env.PATH}`;
  return { ...launch, command: join(found.bin, found.name), args: found.args, env: { ...launch.env, PATH } };
}

interface Installed {
  bin: string;
  name: string;
  args: string[];
}

function split(words: string[], isSwitch: RegExp): { options: string[]; spec: string; args: string[] } {
  let at = 0;
  while (words[at]?.startsWith('-'))
    at += isSwitch.test(words[at] as string) || /=|^--$/.test(words[at] as string) ? 1 : 2;
  return {
    options: words.slice(0, at).filter((word) => word !== '--'),
    spec: words[at] ?? '',
    args: words.slice(at + 1),
  };
}

function valuesOf(options: string[], flag: RegExp): string[] {
  const words = options.flatMap((word) => /^(--[\w-]+)=(.*)$/.exec(word)?.slice(1) ?? word);
  return words.filter((_word, index) => flag.test(words[index - 1] ?? ''));
}

/** Looks where npx does, and runs nothing: npm reads settings from the working folder, which a guest may write to. */
function fromNpx({ cwd = homedir(), env }: CommandLaunch, words: string[]): Installed | undefined {
  const { options, spec, args: given } = split(words, npxSwitch);
  const args = given[0] === '--' ? given.slice(1) : given;
  const packages = valuesOf(options, /^(-p|--package)$/);
  const nameOf = (text: string): string => /^(@?[^@]*)/.exec(text)?.[1] ?? '';
  const wanted = packages.length > 0 ? packages : [spec];
  // npm names the folder by a hash of the specs as they were typed.
  const hash = createHash('sha512').update(wanted.toSorted((a, b) => a.localeCompare(b, 'en')).join('\n'));
  const cache = env.npm_config_cache ?? env.NPM_CONFIG_CACHE ?? join(homedir(), '.npm');
  const cached = join(cache, '_npx', hash.digest('hex').slice(0, 16));

  function installedIn(folder: string, bin: string, name: string): Installed | undefined {
    const declared = jsonIn(join(folder, 'node_modules', name, 'package.json'))?.bin;
    const commands = typeof declared === 'string' ? [basename(name)] : Object.keys(declared ?? {});
    const command =
      packages.length > 0 ? spec : (commands.find((each) => each === basename(name)) ?? commands[0] ?? spec);
    return isFile(join(folder, bin, command)) ? { bin: join(folder, bin), name: command, args } : undefined;
  }

  const [inCache = ''] = Object.keys(jsonIn(join(cached, 'package.json'))?.dependencies ?? {});
  const fromCache = installedIn(cached, 'node_modules/.bin', inCache);
  const name = nameOf(wanted[0] as string);
  const local = foldersUpFrom(cwd).map((folder) => installedIn(folder, 'node_modules/.bin', name));
  const global = (env.PATH ?? '').split(delimiter).map((folder) => installedIn(join(folder, '../lib'), '../bin', name));
  // A copy in the project comes first, unless a version is asked for that it may not be.
  return (spec === name ? [...local, fromCache, ...global] : [fromCache, ...local, ...global]).find(Boolean);
}

/** Only uv knows which of its environments fits. For a tool it reads no settings from the working folder. */
async function fromUv(
  { command, args: all, cwd, env }: CommandLaunch,
  words: string[],
): Promise<Installed | undefined> {
  const { options, spec, args } = split(words, uvSwitch);
  const [from] = valuesOf(options, /^--from$/);
  const sources = [from ?? spec, ...valuesOf(options, /^(-w|--with.*)$/)];
  // Building a local folder would run its code unconfined, and these two flags change what the program is given.
  if (sources.some((source) => /^[./~]/.test(source)) || valuesOf(options, /^--(env-file|directory)$/).length > 0)
    return;
  const ask = [...(from ? [] : ['--from', spec]), 'python', '-I', '-c', 'import sys; print(sys.prefix)'];
  const start = all.slice(0, all.length - words.length);
  const prefixWith = (more: string[]): Promise<string> =>
    promisify(execFile)(command, [...start, ...more, ...options, ...ask], { cwd, env, timeout: ASK_MILLISECONDS }).then(
      ({ stdout }) => stdout.trim(),
    );
  const prefix = await prefixWith(['--offline'])
    .catch(() => prefixWith([]))
    .catch(() => undefined);
  return prefix
    ? { bin: join(prefix, 'bin'), name: from ? spec : (/^[\w.-]+/.exec(spec)?.[0] ?? ''), args }
    : undefined;
}

function jsonIn(file: string): { bin?: string | object; dependencies?: object } | undefined {
  const text = unlessAbsent(() => readFileSync(file, 'utf8'));
  return text ? JSON.parse(text) : undefined;
}
