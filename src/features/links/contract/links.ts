import type { JsonSchema, Pointer } from '../../../platform/contract/json.ts';
import type { CeilingName } from '../../../platform/contract/limits.ts';
import type { ConfinementHold, GuestReach } from '../../servers/contract/confinement.ts';
import type { ToolSummary } from '../../servers/contract/tools.ts';
import type { InputOutline, InputProblem, InputRules } from './inputs.ts';

/** By precedence. `held`: the tool has changed, and the owner has yet to accept that. */
export type LinkStatus = 'closed' | 'expired' | 'paused' | 'held' | 'exhausted' | 'active';

/** What the owner can set on a link, and edit later. */
export interface LinkTerms {
  title: string;
  description: string;
  runsLimit: number;
  /** 0 means no rate limit. */
  ratePerMinute: number;
  parallel: number;
  /** The owner approves each run, and so sees its input. */
  askEachRun: boolean;
  inputs: InputRules;
}

/** A link as its owner sees it. Times are Unix milliseconds. */
export interface Link extends LinkTerms {
  id: string;
  toolId: string;
  /** Whom the link is for. Guests never see it. */
  holder?: string;
  /** The public address where there is one, else `localUrl`. */
  url: string;
  /** Works on this computer, whatever the state of the network. */
  localUrl: string;
  localOnly: boolean;
  status: LinkStatus;
  /** What releases a held link: accepting the tool's change, confirming its new risk, new rules, or an allowance. */
  hold?: 'tool_changed' | 'confirmation' | 'inputs' | 'confinement';
  /** What the owner must decide, for a hold of `confinement`. */
  confinementHold?: ConfinementHold;
  /** Absent while its tool or its server's launch is unknown. */
  reach?: GuestReach;
  /** The owner's own way in, on this computer. What confinement blocks in its runs is offered to be allowed. */
  trialUrl: string;
  toolAvailable: boolean;
  runsUsed: number;
  createdAt: number;
  expiresAt: number;
}

/** A link as its guest sees it: `GET /link`. */
export interface GuestLink {
  title: string;
  description: string;
  /** The open inputs only. Empty while the link cannot run. */
  schema: JsonSchema;
  status: Exclude<LinkStatus, 'closed' | 'expired'>;
  toolAvailable: boolean;
  runsLeft: number;
  /** The owner sees each run's input, and approves it first. */
  askEachRun: boolean;
  /** ISO 8601 */
  expiresAt: string;
  /** Whether this link's API and MCP addresses outlast a reconnect. */
  stableAddress: boolean;
}

export interface ListedTool extends ToolSummary {
  sensitiveInputs: Pointer[];
}

/** The first tools that a search finds. `found` counts its matches, and `held` all tools that wait for review. */
export interface ToolPage {
  tools: ListedTool[];
  found: number;
  held: number;
}

/** What a link with these settings would be, without making it. */
export interface LinkPreview {
  tool: ListedTool;
  guest: GuestLink;
  outline: InputOutline[];
  problems: InputProblem[];
  reach?: GuestReach;
  /** Sharing is refused if this has no `paths`. Otherwise the link is made, and held. */
  confinementHold?: ConfinementHold;
}

/** Runs per UTC hour, for the hours that had any. */
export type UsageByHour = { hour: number; succeeded: number; other: number }[];

export type Ceilings = Record<CeilingName, { used: number; limit: number }>;
