import type { CallToolResult } from '@modelcontextprotocol/client';
import type { Refusal } from '../contract/errors.ts';
import type { Json, JsonObject } from '../contract/json.ts';
import type { HermesPlace } from '../hermes/schemas.ts';
import type { Masking } from '../vault/types.ts';
import type { AgentCall, AgentTool } from './agent-tool.ts';

export type Awaitable<T> = T | Promise<T>;

/** A call that an agent is about to make, or has made. */
export interface GuardedCall extends AgentCall {
  tool: Pick<AgentTool, 'name' | 'id' | 'longNames'>;
  /** As earlier guards have rewritten them. */
  args: JsonObject;
  /** As the model gave them. */
  asked: JsonObject;
  /** The runner that an earlier guard chose. */
  runner?: string;
  /** Set where Hermes runs the tool, and not the service. */
  place?: HermesPlace;
}

export interface HermesCall extends GuardedCall {
  place: HermesPlace;
  /** The tool is one of Sharelet's, so Hermes will run it by calling the service. */
  isOurs: boolean;
}

/** What a guard changes about a call that it lets through. */
export interface Ruling {
  /** The tool runs with these instead. */
  args?: JsonObject;
  /** The tool does not run, and no later guard is asked. The model gets this text. */
  result?: string;
  /** One of the plugin's runners runs the tool. The first guard to ask wins, and outside Hermes the call is refused. */
  through?: { runner: string; input: JsonObject };
  /** Handed back to this guard later in the same call. */
  note?: Json;
}

/** The calls in Hermes that a guard must see. The plugin matches them itself, so that other calls cost no request. */
export interface Coverage {
  /** Names, in which `*` stands for any text. Case is ignored. */
  tools: readonly string[];
  except?: readonly string[];
  /** Only calls with one of these texts somewhere in their arguments. Case is ignored. */
  mentioning?: readonly string[];
  /** With `mentioning`: or with a match of this regular expression, which Python and JavaScript must read alike. */
  matching?: string;
  /** With `mentioning`: look only at the arguments with these names. */
  within?: readonly string[];
  /** How long the plugin waits for the answer, if more than 10 seconds. */
  seconds?: number;
}

/** Where a text comes from: a call's result, or anything else that Hermes sends to a model or stores. */
export interface Source<Call extends GuardedCall = GuardedCall> {
  place: Call['place'];
  call?: Call;
  note?: Json;
  /** The command that printed the text, as Hermes ran it. */
  command?: string;
}

/** A function picks the masking for each of Hermes's texts, by what the whole text mentions. */
export type OwnMasking = Masking | ((text: string) => Masking);

interface Hooks<Call extends GuardedCall, Result> {
  /** Unique and stable, since the plugin names the guard by it. */
  id: string;
  /** For people: a refusal shows it when the service cannot be reached. */
  name: string;
  /** Which of Hermes's calls go to `before`. While the service cannot be reached, they are refused. */
  calls?(): Coverage | undefined;
  /** Which of Hermes's results go to `after` and `maskingFor`. While the service cannot be reached, they are withheld. */
  results?(): Coverage | undefined;
  /** Whether all else that Hermes sends to a model or stores goes to `maskingFor`, or else is held back. */
  masksTexts?(): boolean;
  /** Topics of `platform.changes` that can change those three. The plugin obeys as soon as `emit` returns. */
  topics?: readonly string[];
  /** Throwing refuses the call. Return a promise only to wait: the agent, the pause and the tool are then checked again. */
  before?(call: Call): Awaitable<Ruling | undefined>;
  /** Told when a call for which `before` left a note ends in a refusal. */
  refused?(refusal: Refusal, note: Json): Awaitable<void>;
  /** Sees the result before it is masked, and may return a text to take its place. Throwing withholds it. */
  after?(call: Call, result: Result, note: Json | undefined): Awaitable<string | undefined>;
  /** What to mask besides the stored secrets, which the pipeline masks first. */
  maskingFor?(source: Source<Call>): Awaitable<OwnMasking | undefined>;
}

/**
 * One step of the pipeline. It sees every call of a tool that the service runs, a batch's steps included, and those
 * calls in Hermes that it covers. `before` runs in the order of the features, and the rest in reverse.
 */
export type Guard =
  | (Hooks<GuardedCall, CallToolResult | string> & { onlyInHermes?: false })
  | (Hooks<HermesCall, string> & { onlyInHermes: true });

/** A guard that an adapter has matched with calls of the kind that it takes. */
export type MatchedGuard = Hooks<GuardedCall, CallToolResult | string>;
