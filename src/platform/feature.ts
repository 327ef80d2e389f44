import type { IncomingMessage } from 'node:http';
import type { FastifyInstance } from 'fastify';
import type { WebSocket } from 'ws';
import type { Agent } from './agents/agents.ts';
import type { AgentTool } from './calls/agent-tool.ts';
import type { Guard } from './calls/guard.ts';
import type { Notice } from './contract/notices.ts';
import type { HermesPart } from './hermes/types.ts';
import type { Finding, Loans } from './overview/contract/overview.ts';

declare module 'fastify' {
  interface FastifyRequest {
    /** On agent routes only. */
    agent: Agent;
  }
}

/** The guest listeners: `public` may be forwarded, `local` never is. */
export type GuestDoor = 'public' | 'local';

/** Where the listeners answer, on loopback. */
export interface Origins {
  console: string;
  guest: string;
  local: string;
}

/** A path at which WebSockets are served. */
export interface SocketRoute {
  /** The largest message that it takes, if not the 100 MiB of `ws`. */
  maxBytes?: number;
  /** Throws to refuse the request. Otherwise returns what is given the socket once it is open. */
  admit(request: IncomingMessage): (socket: WebSocket) => void;
}

/** What a loaded feature contributes to the service. */
export interface Feature {
  /** What must be done before any request is taken. */
  prepare?(): Promise<void>;
  /** Under `/api` on the console's listener. The owner's key is already checked. */
  ownerRoutes?(app: FastifyInstance): void;
  /** On the console's listener, with no key checked: each route proves its caller by itself. */
  keylessRoutes?(app: FastifyInstance): void;
  /** By path, on the console's listener. Only Host is checked: each proves its caller by itself. */
  sockets?: Record<string, SocketRoute>;
  /** Under `/agent`. The agent's key is already checked. These may ask or tighten, and never loosen. */
  agentRoutes?(app: FastifyInstance): void;
  /** List none while switched off, and announce a change as `agent-tools`. */
  agentTools?(agent: Agent): AgentTool[];
  /** Its steps in the pipeline that every call of an agent's passes. */
  guards?: Guard[];
  /** Slash commands, and whatever else only Hermes gets. */
  hermes?: HermesPart;
  /** On both guest listeners. Host and Origin are already checked. */
  guestRoutes?(app: FastifyInstance, door: GuestDoor): void;
  /** What it has lent, for the console's first screen. A feature that lends also obeys `platform.pause`. */
  loans?(): Loans;
  /** What is wrong with it now, for `sharelet doctor`. */
  findings?(): Finding[] | Promise<Finding[]>;
  /** Called once the listeners are up. Slow work goes on in the background. */
  start?(origins: Origins): void;
  /** Something needs the owner, or has ended. */
  onNotice?(notice: Notice): void;
  /** Called in the reverse order of `start`, before the store closes. */
  stop?(): Promise<void> | void;
}
