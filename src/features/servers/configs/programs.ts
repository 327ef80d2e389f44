import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Syntax } from './references.ts';

/** A program that keeps MCP servers in a file. */
interface Program {
  name: string;
  syntax: Syntax;
  userFiles: (string | undefined)[];
  /** Relative to a project's folder. */
  projectFiles?: string[];
  /** Recognises a copy, or another profile's file. */
  pattern?: RegExp;
}

/** What a file's place says about how to read it. */
export interface Origin {
  program?: string;
  syntax?: Syntax;
  /** The project that the file belongs to. A user's own settings have none. */
  workspace?: string;
}

function programs(): Program[] {
  const { env, platform } = process;
  const home = homedir();
  const dotConfig = env.XDG_CONFIG_HOME || join(home, '.config');
  const appData =
    platform === 'darwin'
      ? join(home, 'Library/Application Support')
      : (platform === 'win32' && env.APPDATA) || dotConfig;
  const storeData = foldersIn(env.LOCALAPPDATA && join(env.LOCALAPPDATA, 'Packages'))
    .filter((folder) => basename(folder).startsWith('Claude_'))
    .map((folder) => join(folder, 'LocalCache/Roaming'));
  const hermes = join(home, '.hermes');
  const openCodeFiles = ['opencode.json', 'opencode.jsonc'];
  return [
    {
      name: 'Claude Desktop',
      syntax: 'literal',
      userFiles: [appData, ...storeData].map((folder) => join(folder, 'Claude/claude_desktop_config.json')),
      pattern: /\/claude_desktop_config\.json$/,
    },
    { name: 'Claude Code', syntax: 'braces', userFiles: [join(home, '.claude.json')], projectFiles: ['.mcp.json'] },
    {
      name: 'Cursor',
      syntax: 'editor',
      userFiles: [join(home, '.cursor/mcp.json')],
      projectFiles: ['.cursor/mcp.json'],
    },
    {
      name: 'VS Code',
      syntax: 'editor',
      userFiles: [join(appData, 'Code/User'), ...foldersIn(join(appData, 'Code/User/profiles'))].map((folder) =>
        join(folder, 'mcp.json'),
      ),
      projectFiles: ['.vscode/mcp.json'],
    },
    {
      name: 'Copilot',
      syntax: 'braces',
      userFiles: [join(env.COPILOT_HOME || join(home, '.copilot'), 'mcp-config.json')],
    },
    {
      name: 'Codex',
      syntax: 'literal',
      userFiles: [join(env.CODEX_HOME || join(home, '.codex'), 'config.toml')],
      projectFiles: ['.codex/config.toml'],
    },
    {
      name: 'Gemini CLI',
      syntax: 'gemini',
      userFiles: [join(home, '.gemini/settings.json')],
      projectFiles: ['.gemini/settings.json'],
    },
    {
      name: 'Windsurf',
      syntax: 'editor',
      userFiles: [join(home, '.codeium/windsurf/mcp_config.json'), join(dotConfig, 'devin/mcp_config.json')],
    },
    {
      name: 'OpenCode',
      syntax: 'opencode',
      userFiles: [...openCodeFiles.map((file) => join(dotConfig, 'opencode', file)), env.OPENCODE_CONFIG],
      projectFiles: openCodeFiles,
    },
    {
      name: 'Hermes',
      syntax: 'braces',
      userFiles: [env.HERMES_HOME, hermes, ...foldersIn(join(hermes, 'profiles'))].map(
        (folder) => folder && join(folder, 'config.yaml'),
      ),
    },
  ];
}

/** The config files of known programs that exist, for this user and in one project. */
export function findConfigFiles(project?: string): string[] {
  const files = programs().flatMap(({ userFiles, projectFiles = [] }) => [
    ...userFiles,
    ...projectFiles.map((file) => project && join(project, file)),
  ]);
  return [...new Set(files)].filter((file): file is string => !!file && existsSync(file));
}

/** Tells from a file's path which program it belongs to, and so how its references are written. */
export function originOf(file: string): Origin {
  const path = file.replaceAll('\\', '/');
  for (const { name: program, syntax, userFiles, projectFiles = [], pattern } of programs()) {
    if (userFiles.includes(file) || pattern?.test(path)) return { program, syntax };
    const inProject = projectFiles.find((ending) => path.endsWith(`/${ending}`));
    if (inProject) return { program, syntax, workspace: dirname(file.slice(0, 1 - inProject.length)) };
  }
  return { workspace: dirname(file) };
}

function foldersIn(folder: string | undefined): string[] {
  return folder && existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}
