import type { JsonObject, JsonSchema } from './json.ts';

/** An agent as the owner sees it. Times are Unix milliseconds. */
export interface AgentRecord {
  id: string;
  name: string;
  createdAt: number;
  revokedAt?: number;
}

/** How an MCP client starts this service's door, and the groups of tools behind it. */
export interface AgentSetup {
  command: string;
  args: string[];
  features: string[];
}

/** An MCP tool definition. */
export interface AgentToolDefinition {
  name: string;
  title?: string;
  description?: string;
  inputSchema: JsonSchema;
  outputSchema?: JsonSchema;
  annotations?: JsonObject;
}

export interface AgentToolList {
  /** Pass it back as `unless` to wait for a different list. */
  version: string;
  tools: AgentToolDefinition[];
}
