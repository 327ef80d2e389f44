import type { JsonObject, JsonSchema } from '../../../platform/contract/json.ts';

/** From the server's annotations. `confirm` means that it says nothing, so each share needs the owner's word. */
export type Risk = 'read-only' | 'confirm' | 'destructive';

/** Why a tool cannot be shared right now. */
export type Obstacle = 'destructive' | 'management' | 'held' | 'needs_setup' | 'unsupported';

export interface ToolSummary {
  /** `server/tool` */
  id: string;
  server: string;
  name: string;
  title: string;
  description: string;
  risk: Risk;
  shareable: boolean;
  obstacle?: Obstacle;
  /** The obstacle in an English sentence. */
  reason?: string;
  /** Hash of the definition and of how its server is launched. A confirmation names it. */
  fingerprint: string;
}

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

/** A form that a tool puts to its caller in mid-run. */
export interface ToolQuestion {
  message: string;
  schema: JsonSchema;
}

/** The caller's reply to a `ToolQuestion`. */
export type Answer = { action: 'accept'; content: JsonObject } | { action: 'decline' | 'cancel' };

/** A changed or new tool that waits for the owner. */
export interface HeldTool {
  id: string;
  /** Accepting must name this, so that it fits only what was shown. */
  fingerprint: string;
  /** The pinned and the present definition as indented JSON. `before` is absent for a new tool. */
  before?: string;
  after: string;
}
