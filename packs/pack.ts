import type { Tool } from '@modelcontextprotocol/server';

/** A bundled MCP server. Its tools are known without starting it, so it starts on demand. */
export interface Pack {
  name: string;
  /** Runs as `node dist/packs/<name>.js` and lists exactly these. */
  tools: Tool[];
  /** A second lifetime ceiling that each run counts against. */
  ceiling?: 'generation';
  /** Read at each start. When it differs from the running server's, that server is replaced. */
  env?(): Record<string, string>;
  /** What the owner must do before these tools can be used, if anything. */
  missingSetup?(): string | undefined;
}
