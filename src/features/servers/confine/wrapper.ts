import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { headOf, installationOf, textOf } from '../../../platform/sandbox/installs.ts';
import { isFile, realPath } from '../../../platform/sandbox/paths.ts';
import type { CommandLaunch } from '../launch.ts';

const shell = /^(ba|z|da)?sh$/;
const ownFolder = /\$\((?:cd +)?"?(?:\$\()?dirname +[^)]*\)"?(?: *&& *pwd[^)]*\))?|\$\{0%\/\*\}/g;

/**
 * For a server that is started by a shell script of the owner's: that script, and the launch that it amounts to, as far
 * as reading shows. Only its variables, its changes of folder, what it loads and the command that it ends in count.
 */
export function unwrap(
  launch: Required<CommandLaunch>,
): { script: string; launch: Required<CommandLaunch> } | undefined {
  const { command, args, cwd, env } = launch;
  const [named = '', ...rest] = shell.test(basename(command)) ? args : [command, ...args];
  const folders = named.includes('/') || named !== command ? [cwd] : (env.PATH ?? '').split(delimiter);
  const script = folders.map((folder) => resolve(folder, named)).find(isFile);
  if (!script || (!/^#!.*\b(ba|z|da)?sh\b/.test(headOf(script)) && named === command)) return undefined;
  if (installationOf(realPath(script), cwd) || /^\/(usr|nix|gnu)\//.test(realPath(script))) return undefined;

  const values = new Map([['HOME', env.HOME ?? '']]);
  const lines = textOf(script)
    .replaceAll('\\\n', ' ')
    .replace(ownFolder, () => dirname(script))
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith('#'));
  const counted = lines.flatMap((written, index) => {
    const line = written.replace(/\$\{?(\w+)\}?/g, (whole, name) => values.get(name) ?? whole).replace(/^export +/, '');
    const [, name, value = ''] = /^(\w+)=["']?([^"']*)["']?$/.exec(line) ?? [];
    if (name) values.set(name, value);
    // A variable that is not exported is the script's own, and counts where it is used.
    if (name) return written.startsWith('export') && name !== 'PATH' ? line : [];
    const loaded = /^(?:source|\.) +(\S+)/.exec(line)?.[1];
    if (loaded)
      return /activate["']?$/.test(loaded)
        ? `VIRTUAL_ENV=${join(loaded.replace(/["']/g, ''), '../..')}`
        : `ENV_FILE=${loaded}`;
    return /^(cd|exec) /.test(line) || index === lines.length - 1 ? line : [];
  });
  return { script, launch: { ...launch, command: 'sh', args: ['-c', [script, ...counted].join('\n'), ...rest] } };
}
