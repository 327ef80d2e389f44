import type { AgentCall, AgentTool } from '../calls/agent-tool.ts';
import type { JsonObject } from '../contract/json.ts';
import type { HermesPlace } from './schemas.ts';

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
  /**
   * By toolset and name, the digest of each MCP tool that the agent may use. The plugin refuses any other. `any` lets
   * all of a toolset run, and the toolset `*` stands for those that are not listed.
   */
  pins: Record<string, Record<string, string> | 'any'>;
}

/** What a feature adds to Hermes, beside its agent tools and guards. */
export interface HermesPart {
  /** Topics of `platform.changes` that can change what `granted` gives. */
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

/** What a Hermes process can be asked about itself, and the answer. Each takes a name. */
export interface HermesFacts {
  /** The value of one of the profile's variables. It may be a credential, so no route may pass it on. */
  variable: string | null;
  /** Whether a setting such as `delegation.worktree_isolation` is on. */
  isOn: boolean;
  /** Whether a variable is one of Hermes's own credentials, which it keeps from commands. */
  isCredential: boolean;
  /** The id of the confinement in which a runner started the background process with this id. */
  confinement: string | null;
}

/** All that the service can ask of a Hermes process. `hermes/jobs.py` and `hermes/inventory.py` answer. */
export interface HermesJobs {
  read(input: { fact: keyof HermesFacts; name: string }): HermesFacts[keyof HermesFacts];
  /** Asks Hermes's own model. Gives null where this Hermes lends plugins none. */
  complete(input: { messages: object[]; purpose: string; seconds: number }): string | null;
  /** Runs a tool for a guest, if it still has this digest. */
  run_tool(input: { name: string; digest: string; args: JsonObject }): { result: string; unsent?: string };
}

export interface JobOptions {
  signal: AbortSignal;
  /** Without it, the oldest process is asked. */
  process?: number;
}

/** The running Hermes processes of this profile. A change is announced as `hermes-processes`. */
export interface HermesProcesses {
  /** The oldest first. */
  list(): number[];
  /**
   * Rejects with a `Refusal`: `tool_unavailable` if there is no such process and nothing was sent, `host_offline` if it
   * ended meanwhile, `too_slow` if the signal aborted, and `conflict` with the text of the job's exception.
   */
  run<Job extends keyof HermesJobs>(
    job: Job,
    input: Parameters<HermesJobs[Job]>[0],
    options: JobOptions,
  ): Promise<ReturnType<HermesJobs[Job]>>;
  /** Runs the job `read`. */
  read<Fact extends keyof HermesFacts>(fact: Fact, name: string, options: JobOptions): Promise<HermesFacts[Fact]>;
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
