import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import type { Guard, HermesCall } from '../../platform/calls/guard.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { builtPath } from '../../platform/system/install.ts';
import { isInside } from '../../platform/system/is-inside.ts';
import type { Paths } from '../../platform/system/paths.ts';

const commandTools = ['terminal', 'process', 'process_manage', 'execute_code'];
const fileTools = ['read_file', 'write_file', 'patch', 'search_files'];
const within = ['command', 'data', 'code', 'path', 'workdir', 'patch'];
/** What our data is called from nearby, where a path need not spell the whole folder. */
const dataNames = ['owner-entry.txt', 'plugin-data/sharelet', 'sharelet/service', 'service/running.json'];

const wrapper = String.raw`(?:\w{1,80}=\S{0,300}|-\S{1,80}|\d{1,9}\w?|sudo|env|exec|command|nohup|time|timeout|xargs|npx|npm|node|then|do)`;
const commandStart = String.raw`(?:^|[;&|({\x60\n]|(?:-\w{0,4}c|eval)[ \t]+["'])[ \t]*(?:${wrapper}[ \t]+){0,8}`;
const program = String.raw`["']?(?:[^\s"';&|]{0,300}[\\/])?(?:sharelet(?:\.cmd|@[\w.]+)?|hermes(?:[ \t]+-\S+(?:[ \t]+\S+)??){0,4}[ \t]+(?:sharelet|ghost))["']?`;
const invocation = new RegExp(String.raw`${commandStart}${program}[ \t]+([^;&|\n]{0,500})`, 'g');
const globalFlag = /(^|\s)(--json|--(data-dir|profile)[ =]\S+)/g;
const harmless = /^(help|status|doctor|mcp|secret run|--help|-h|--version|-V)(\s|["')]|$)|\s--help$/;

/** Stops an agent that tries the owner's way in. It reads commands as text, so it stops accidents and no more. */
export function ownerGuard({ dataDir, stateDir }: Paths): Guard {
  const fromHome = dataDir.startsWith(homedir()) ? dataDir.slice(homedir().length + 1) : '';
  const places = [...new Set([dataDir, realpathSync(dataDir), ...(/[\\/]/.test(fromHome) ? [fromHome] : [])])];
  const mentioning = [...places, ...dataNames, builtPath('cli.js')];

  function isOurFile(path: string, directory: string): boolean {
    const full = resolve(directory, path.replace(/^~(?=[\\/]|$)/, homedir()));
    const real = existsSync(full) ? realpathSync(full) : full;
    // A data folder that the owner also works in is guarded only where it is ours.
    const guarded = /sharelet/i.test(basename(dataDir)) ? dataDir : stateDir;
    return (
      [guarded, realpathSync(guarded)].some((folder) => isInside(folder, real)) ||
      /(plugin-data[\\/]sharelet([\\/]|$))|owner-entry\.txt$/.test(real)
    );
  }

  function before({ tool, asked, place }: HermesCall): undefined {
    const text = (name: string): string => (typeof asked[name] === 'string' ? asked[name] : '');
    const command = text('command') || text('data') || text('code');
    const patched = [...text('patch').matchAll(/^\*\*\* ?\w+ File: *(.+)$/gm)].flatMap(([, paths = '']) =>
      paths.split(' -> '),
    );
    const words = [...new Set(command.replace(/\$\{?HOME\}?/g, homedir()).split(/[\s"'`;&|<>()=,]+/))];
    const paths = [text('path'), text('workdir'), ...patched, ...words.filter((word) => /[\\/.]/.test(word))];
    const spellsOurFolder = places.some((folder) => folder.includes(' ') && command.includes(folder));
    if (
      spellsOurFolder ||
      paths.some((path) => path && path.length < 4096 && isOurFile(path.trim(), place.directory))
    ) {
      throw new Refusal('forbidden', "Sharelet's data folder is its owner's alone. Tell them where it is instead.");
    }
    if (runsOwnerCommand(command, tool.name === 'execute_code')) {
      throw new Refusal('forbidden', 'That Sharelet command is for its owner. Use the sharelet_ tools, or ask them.');
    }
    return undefined;
  }

  return {
    id: 'owner',
    name: "the owner's commands and data",
    onlyInHermes: true,
    calls: () => ({ tools: [...commandTools, ...fileTools], mentioning, matching: mayInvoke, within }),
    before,
  };
}

/** Cheap and wide, for the plugin. It passes over `sharelet` as the last part of a path, as in a checkout's name. */
const mayInvoke = String.raw`(?:(?<![\w/\\.-])|bin[/\\])sharelet(?:\.cmd|@[\w.]+)?["',]*[ \t]+["']?[-a-z]|\bhermes\b.{0,80}?\bghost\b`;

function runsOwnerCommand(text: string, isPython: boolean): boolean {
  const named = text.replaceAll(builtPath('cli.js'), 'sharelet');
  // In a program a command is a string, or a list of them.
  const command = isPython ? named.replace(/["'], *["']/g, ' ').replace(/["']/g, '\n') : named;
  return [...command.matchAll(invocation)].some(
    ([, words = '']) => !harmless.test(words.replace(globalFlag, '').trim()),
  );
}
