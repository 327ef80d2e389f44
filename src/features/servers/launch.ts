import type { CallToolResult, Client, RequestOptions } from '@modelcontextprotocol/client';
import { isSecureUrl } from '../../platform/contract/hosts.ts';
import type { JsonObject } from '../../platform/contract/json.ts';
import type { Tethered } from '../../platform/system/tether.ts';
import type { ServerNeed } from './contract/servers.ts';

export interface CommandLaunch {
  command: string;
  args: string[];
  cwd?: string;
  env: Record<string, string>;
}

/** For servers that do not register clients by themselves. */
export interface OAuthSettings {
  clientId?: string;
  clientSecret?: string;
  clientMetadataUrl?: string;
  scope?: string;
  /** Signs in with no person and no browser. */
  unattended?: {
    /** The only provider that the credentials are sent to. */
    issuer: string;
    /** PEM. With it, the client proves itself by a signed token instead of a secret. */
    privateKey?: string;
    algorithm?: string;
    /** A company's identity provider, which trades a person's ID token for access. */
    identityProvider?: { tokenEndpoint: string; clientId: string; idToken: string };
  };
}

export interface UrlLaunch {
  url: string;
  headers: Record<string, string>;
  /** Skips the attempt at Streamable HTTP. */
  sse?: boolean;
  oauth?: OAuthSettings;
}

/** How to reach a server: the command that starts it, or its address. It can hold credentials. */
export type Launch = CommandLaunch | UrlLaunch;

/** Answers a call with one of the server's other requests, such as reading a resource. */
export type AddedTool = (client: Client, args: JsonObject, options: RequestOptions) => Promise<CallToolResult>;

/** All that one start of a server needs. It holds credentials, so it stays in memory. */
export interface Plan {
  launch: Launch;
  /** The launch without credentials: what is approved, and pinned with each tool. */
  identity: JsonObject;
  /** Kept out of logs, and out of all that reaches a caller. */
  credentials: string[];
  startSeconds: number;
  /** A config file can offer only some of a server's tools. */
  offers?(tool: string): boolean;
  /** These can be called by name, though the server does not list them. */
  addedTools?: Map<string, AddedTool>;
  /** Starts the command in a sandbox. Without it, the command runs with the owner's access. */
  startConfined?(): Promise<Tethered>;
}

/** Stops a start that no retry can help. */
export class NeedsOwner extends Error {
  constructor(
    readonly need: ServerNeed,
    message: string,
  ) {
    super(message);
  }
}

/** Why Sharelet will not connect to this address, if it will not. */
export function urlProblem(address: string): string | undefined {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    return 'The address must be a whole URL, such as https://example.com/mcp.';
  }
  const url = new URL(address);
  if (url.username || url.password)
    return 'The address holds a user name or password. Give it in an Authorization header.';
  if (!isSecureUrl(url)) {
    return 'The address must use HTTPS, unless it is on this computer.';
  }
  return undefined;
}
