import type { AgentSetup } from './agents.ts';

export interface ClientConfig {
  client: string;
  /** Where the text goes. */
  file: string;
  text: string;
}

/** What to add to each MCP client's config. A JSON string or list is also valid in TOML and YAML. */
export function clientConfigs({ command, args }: AgentSetup): ClientConfig[] {
  const json = (value: unknown): string => JSON.stringify(value, null, 2);
  const usual = json({ mcpServers: { sharelet: { command, args } } });
  const [program, words] = [JSON.stringify(command), JSON.stringify(args)];
  const configs = [
    ['Claude Code', '.mcp.json', usual],
    ['Claude Desktop', 'claude_desktop_config.json', usual],
    ['Codex', '~/.codex/config.toml', `[mcp_servers.sharelet]\ncommand = ${program}\nargs = ${words}`],
    ['Cursor', '~/.cursor/mcp.json', usual],
    ['Gemini CLI', '~/.gemini/settings.json', usual],
    ['Hermes', '~/.hermes/config.yaml', `mcp_servers:\n  sharelet:\n    command: ${program}\n    args: ${words}`],
    ['OpenCode', 'opencode.json', json({ mcp: { sharelet: { type: 'local', command: [command, ...args] } } })],
    ['VS Code', '.vscode/mcp.json', json({ servers: { sharelet: { type: 'stdio', command, args } } })],
    ['Windsurf', '~/.codeium/windsurf/mcp_config.json', usual],
  ] as const;
  return configs.map(([client, file, text]) => ({ client, file, text }));
}
