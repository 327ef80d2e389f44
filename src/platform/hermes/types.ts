import type { AgentCall, AgentTool } from '../calls/agent-tool.ts';
import type { Json, JsonObject } from '../contract/json.ts';

/** Where in Hermes a call or a command comes from. A text is empty where Hermes does not tell. */
export interface HermesPlace {
  /** The Hermes process's id. */
  process: number;
  /** The desktop app's backend can run its turns in a child process. */
  parentProcess: number;
  /** Hermes's session id. A slash command in a messaging chat has none. */
  conversation: string;
  /** For a subagent, the conversations that started it, the nearest first. */
  ancestors: string[];
  /** The gateway's key for a chat, which outlasts its conversations. */
  chat: string;
  /** For a slash command in a messaging chat: the `chat` that its tool calls will carry. */
  typedIn: string;
  /** The only id that calls from inside `execute_code` carry. */
  task: string;
  /** Such as `telegram`. */
  platform: string;
  /** Where relative paths start. */
  directory: string;
  /** The terminal's backend: `local`, `docker`, `ssh` and others. */
  backend: string;
}

/** A call of any of Hermes's tools. */
export interface HermesCall extends AgentCall {
  tool: string;
  /** In `before`, as earlier guards have rewritten them. */
  args: JsonObject;
  /** As the model gave them. */
  asked: JsonObject;
  /** The tool is one of the agent door's, where `guardCall` sees it too. */
  isOurs: boolean;
  /** The runner that an earlier guard chose. */
  runner?: string;
  place: HermesPlace;
}

/** The calls that a guard must see. The plugin matches them itself, so that other calls cost no request. */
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

export interface Ruling {
  /** The tool runs with these instead. */
  args?: JsonObject;
  /** The tool does not run, and neither do Hermes's checks inside it. The model gets this. */
  result?: string;
  /** One of `plugin.runners` runs the tool. Only one guard may ask this of a call. */
  through?: { runner: string; input: JsonObject };
  /** Handed to this guard's `after`, by way of the plugin. */
  note?: Json;
}

export interface TextSource {
  place: HermesPlace;
  /** The command that printed the text, as Hermes ran it, or else empty. */
  command: string;
}

export type TextMasking = (text: string) => string;

/** While the service cannot be reached, covered calls are refused and covered results withheld. */
export interface HermesGuard {
  /** Unique. Refusals name it, as in "dry run". */
  name: string;
  /** Nothing while the guard is off. */
  calls?(): Coverage | undefined;
  /** In the order of the features. Throwing refuses the call, with a `Refusal`'s message. */
  before?(call: HermesCall): Ruling | undefined | Promise<Ruling | undefined>;
  results?(): Coverage | undefined;
  /** In the reverse order. Returns what the model gets. Throwing withholds the result. */
  after?(call: HermesCall, result: string, note: Json | undefined): string | Promise<string>;
  /** Whether `maskingFor` is to be asked. While any guard says so, a request that cannot be checked is not sent. */
  masksTexts?(): boolean;
  /** For all else that goes to a model or into Hermes's files: notices, attached files, prompts, commands' output. */
  maskingFor?(source: TextSource): TextMasking | undefined | Promise<TextMasking | undefined>;
}

/** Hermes does not say who typed a command, so it may tighten or ask, and never loosen. */
export interface HermesCommand {
  /** Without the slash. */
  name: string;
  description: string;
  usage: string;
  /** Has 25 seconds. A `Refusal`'s message becomes the reply. */
  run(text: string, from: AgentCall & { place: HermesPlace }): string | Promise<string>;
}

export interface Granted {
  /** The plugin tools that a process must report. */
  grants: { plugin: string; tool: string; folder: string }[];
  /** By toolset and name, the digest of each MCP tool that the agent may use. */
  pins: Record<string, Record<string, string>>;
}

/** What a feature adds to Hermes, beside its agent tools. */
export interface HermesPart {
  guards?: HermesGuard[];
  /** Topics of `platform.changes` that can change a coverage. The plugin obeys the new one as soon as `emit` returns. */
  topics?: string[];
  commands?: HermesCommand[];
  /** Tools that only Hermes gets. They only tell how things stand, so they answer while everything is paused. */
  tools?: AgentTool[];
  /** Called once, with the profile's folder, before the plugin is told anything. */
  open?(home: string): Promise<void>;
  /** The tools of Hermes's own that the owner has granted to guests, and their pins. */
  granted?(): Granted;
  /** A few sentences for the prompt of each new conversation, while the feature's tools are on. */
  guidance?: string;
}

/** The running Hermes processes of this profile. A change is announced as `hermes-processes`. */
export interface HermesProcesses {
  /** The oldest first. */
  list(): number[];
  /**
   * Runs one of `plugin.jobs` in the given process, or else the oldest. Rejects with a `Refusal`:
   * `tool_unavailable` if there is none and nothing was sent, `host_offline` if it ended meanwhile,
   * `too_slow` if the signal aborted, and `conflict` with the text of the job's exception.
   */
  run<Output>(job: string, input: Json, options: { signal: AbortSignal; process?: number }): Promise<Output>;
}

export interface HermesCredential {
  name: string;
  value: string;
}

/** The profile that uses this data folder. */
export interface HermesProfile {
  /** Its folder, once a profile has used this data folder. */
  home(): string | undefined;
  processes: HermesProcesses;
  /** What its own files hold. The same list until they change. */
  credentials(): HermesCredential[];
}
