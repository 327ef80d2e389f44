import pLimit from 'p-limit';
import { messageOf, Refusal } from '../../platform/contract/errors.ts';
import type { JsonObject } from '../../platform/contract/json.ts';
import { limits } from '../../platform/contract/limits.ts';
import type { Granted, HermesProcesses } from '../../platform/hermes/types.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Setting } from '../../platform/store/settings.ts';
import { awakeTimeout } from '../../platform/system/awake.ts';
import { hashOf } from '../../platform/system/keys.ts';
import type { Call, CallOutcome, Sources, Tool, ToolHost } from '../servers/api.ts';
import { hostedServers } from './hosted-servers.ts';
import { isMcp, type Known, pluginSources, type Source, serverSources } from './listings.ts';
import { PluginCode } from './plugin-code.ts';
import type { Inventory, Registered } from './schemas.ts';
import { followGrants, type Grants } from './settings.ts';
import { fromHermesResult } from './tool-result.ts';

const RECHECK_MILLISECONDS = 2000;

/** Puts Hermes's tools in the catalog, and runs each in a process that has it exactly as it is shown. */
export class LentTools implements ToolHost {
  readonly #grants: () => Grants;
  readonly #saved: Setting<Known>;
  readonly #code = new PluginCode();
  readonly #inTurn = pLimit(1);
  readonly #byProcess = new Map<number, Record<string, Registered[]>>();
  readonly #timer: NodeJS.Timeout;
  #known: Known;
  #servers: { known: Known; grants: Grants; sources: [string, Source][] } | undefined;
  #shown = new Map<string, Source>();
  #problems: string[] = [];

  constructor(
    private readonly platform: Platform,
    private readonly home: string,
    private readonly catalog: Sources,
    private readonly processes: HermesProcesses,
  ) {
    this.#grants = followGrants(home);
    this.#saved = platform.setting<Known>('hermes.tools', { groups: {}, folders: {}, plugins: [] });
    this.#known = this.#saved.get();
    const recheck = (): void => void this.refresh().catch((err) => platform.log.error({ err }, "Hermes's tools"));
    this.#timer = setInterval(recheck, RECHECK_MILLISECONDS).unref();
    platform.changes.on('hermes-processes', () => {
      for (const process of this.#byProcess.keys())
        processes.list().includes(process) || this.#byProcess.delete(process);
      this.#markAvailability();
    });
  }

  stop(): Promise<void> {
    clearInterval(this.#timer);
    return this.#inTurn(() => {});
  }

  problems(): string[] {
    // Until a process has reported, nothing is known to be missing.
    return [...this.#grants().problems, ...(this.#byProcess.size > 0 ? this.#problems : [])];
  }

  held(): Tool[] {
    return [...this.#shown.keys()].flatMap((name) => this.catalog.of(name)).filter(isHeld);
  }

  forManifest(): Granted {
    const pins: Granted['pins'] = {};
    for (const [server, { toolset, tools }] of this.#shown) {
      if (!toolset) continue;
      const accepted = this.catalog.of(server).flatMap((tool) => (isHeld(tool) ? [] : (tools.get(tool.name) ?? [])));
      pins[toolset] = Object.fromEntries(accepted.map(({ name, digest }) => [name, digest]));
    }
    const grants = this.#grants().nativeTools;
    return { pins, grants: grants.map(({ plugin, tool, source_dir }) => ({ plugin, tool, folder: source_dir })) };
  }

  /** Takes what a process reports. What it has reported before is no news, and does not undo a newer process's. */
  async take({ process, tools, folders, plugins, shell }: Inventory): Promise<void> {
    const groups: Known['groups'] = {};
    for (const tool of tools) {
      const key = isMcp(tool) ? tool.toolset : tool.name;
      groups[key] ??= [];
      groups[key].push({ ...tool, hints: tool.hints ?? this.#knownHints(key, tool) });
    }
    const before = this.#byProcess.get(process) ?? {};
    const news = Object.entries(groups).filter(([key, group]) => hashOf(group) !== hashOf(before[key]));
    const known = { folders, plugins, shell, groups: { ...this.#known.groups, ...Object.fromEntries(news) } };
    if (this.processes.list().includes(process)) this.#byProcess.set(process, groups);
    if (hashOf(known) !== hashOf(this.#known)) {
      this.#known = known;
      await this.#saved.set(known);
    }
    await this.refresh();
    this.#markAvailability();
  }

  /** Brings the catalog in line with the grants and the plugins' code as they are on disk now. */
  refresh(): Promise<void> {
    return this.#inTurn(async () => {
      const [known, grants] = [this.#known, this.#grants()];
      const isSame = this.#servers?.known === known && this.#servers.grants === grants;
      if (!this.#servers || !isSame) {
        this.#servers = { known, grants, sources: serverSources(known, grants, this.catalog) };
      }
      const plugins = pluginSources(known, grants, this.#code);
      this.#problems = plugins.problems;
      const isInUse = (toolset = ''): boolean =>
        Object.hasOwn(grants.launches, toolset.slice('mcp-'.length)) ||
        [...this.#byProcess.values()].some((groups) => toolset in groups);
      const servers = this.#servers.sources.filter(([, { toolset }]) => isInUse(toolset));
      const [before, now] = [this.#shown, new Map([...servers, ...plugins.sources])];
      const changed = [...now].filter(([name, { listing }]) => {
        const earlier = before.get(name)?.listing;
        return earlier !== listing && hashOf(earlier) !== hashOf(listing);
      });
      await Promise.all(changed.map(([name, { listing }]) => this.catalog.pinAtFirstSight(name, listing)));
      this.#shown = now;
      for (const name of before.keys()) now.has(name) || this.catalog.remove(name);
      for (const [name, { listing }] of changed) this.catalog.show(name, listing);
      if (!isSame || changed.length > 0) await this.catalog.setHosted(hostedServers(servers, this.home, known.shell));
      if (changed.length > 0) this.#markAvailability();
      if (!isSame) this.platform.changes.emit('hermes-grants');
    });
  }

  async call(tool: Tool, args: JsonObject, call: Call): Promise<CallOutcome> {
    const startedAt = Date.now();
    const timeout = awakeTimeout(limits.quietSeconds * 1000);
    let isSent = false;
    try {
      await this.refresh();
      const registered = this.#shown.get(tool.server)?.tools.get(tool.name);
      const process = registered && this.#processWith(registered);
      if (!registered || !process) return { kind: 'unsent', detail: 'No running Hermes has this tool.' };
      const isGranted = !this.#shown.get(tool.server)?.listing.unshareable;
      if (!call.maySend() || !isGranted) return { kind: 'unsent', detail: 'The tool or its grant has changed.' };
      const { name, digest, presentation } = registered;
      isSent = true;
      const { result, unsent } = await this.processes.run(
        'run_tool',
        { name, digest, args },
        { process, signal: AbortSignal.any([call.signal, timeout]) },
      );
      if (unsent) return { kind: 'unsent', detail: unsent };
      const answer = await fromHermesResult(result, { home: this.home, isMcp: isMcp(registered), startedAt });
      if (!answer) return { kind: 'failed', cause: 'too_large', detail: "The result's files are too large." };
      return { kind: 'answered', result: { ...answer, _meta: { 'sharelet/presentation': presentation } } };
    } catch (error) {
      const [detail, code] = [messageOf(error), error instanceof Refusal ? error.code : undefined];
      if (!isSent || code === 'tool_unavailable') return { kind: 'unsent', detail };
      if (code === 'host_offline') return { kind: 'uncertain', cause: 'connection_lost', detail };
      if (code === 'too_slow') return { kind: 'uncertain', cause: timeout.aborted ? 'timed_out' : 'aborted', detail };
      return { kind: 'failed', cause: 'error', detail };
    }
  }

  /** A server that Hermes connects lazily shows no annotations until then, which is no change. */
  #knownHints(key: string, { digest }: Registered): JsonObject | undefined {
    return this.#known.groups[key]?.find((known) => known.digest === digest)?.hints;
  }

  /** The oldest, which is the likeliest to outlast the run. */
  #processWith(tool: Registered): number | undefined {
    const key = isMcp(tool) ? tool.toolset : tool.name;
    const hasIt = (process: number) =>
      this.#byProcess.get(process)?.[key]?.some(({ digest }) => digest === tool.digest);
    return this.processes.list().find(hasIt);
  }

  #markAvailability(): void {
    for (const [name, { tools }] of this.#shown) {
      this.catalog.setAvailability(
        name,
        [...tools.values()].some((tool) => this.#processWith(tool)) ? 'ready' : 'down',
      );
    }
  }
}

function isHeld({ obstacle }: Tool): boolean {
  return obstacle === 'held';
}
