import type { JsonObject, JsonSchema } from '../../contract/json.ts';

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

/** `sharelet mcp` keeps one socket open, since an HTTP request would cost more than a quick tool's whole call. */
export const agentSocketPath = '/agent/socket';

/** What `sharelet mcp` may ask over that socket. */
export interface DoorCalls {
  tools(request: { only?: string; unless?: string }): AgentToolList;
  call(request: { name: string; arguments?: object; only?: string; progressToken?: string | number }): object;
}

/** What the service tells it. */
export interface DoorEvents {
  progress(report: { progressToken: string | number; progress: number; total?: number }): void;
}
