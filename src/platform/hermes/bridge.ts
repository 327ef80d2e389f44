import { realpathSync } from 'node:fs';
import type { AgentTool } from '../calls/agent-tool.ts';
import type { AgentTools } from '../calls/agent-tools.ts';
import type { Pipeline } from '../calls/pipeline.ts';
import { Refusal } from '../contract/errors.ts';
import type { Core } from '../core.ts';
import { signalOf } from '../doors/http.ts';
import { serve } from '../doors/serve.ts';
import type { Feature } from '../feature.ts';
import type { Features } from '../features.ts';
import { writePrivateFile } from '../system/private-file.ts';
import { serveCalls } from './calls.ts';
import { bridge } from './contract/routes.ts';
import { MANIFEST_FORMAT, type Manifest, manifestFile, patternsOf, rememberedHome } from './manifest.ts';
import { Processes } from './processes.ts';
import type { HermesCommand, HermesCredential, HermesPart, HermesProfile } from './types.ts';

/** Long enough for the process that started the service to attach, and for one `hermes chat -q` to follow another. */
const LINGER_MILLISECONDS = 10_000;

export interface BridgeOptions {
  /** The profile whose plugin started the service, which then ends after the last Hermes process. */
  startedFor?: string;
  isOff(group: string): boolean;
  pipeline: Pipeline;
  tools: AgentTools;
}

export interface Bridge extends Feature {
  profile: HermesProfile;
  /** For a service that Hermes started: resolves once Hermes has gone. */
  finished?: Promise<void>;
  /** Puts that off. Hermes Desktop can ask about a profile in which no process runs. */
  keepAlive(): void;
}

/** Carries calls between the Hermes plugin and the features. It does nothing until a profile has used this data folder. */
export function createBridge(core: Core, features: Features, options: BridgeOptions): Bridge {
  const { startedFor, isOff, pipeline } = options;
  const processes = new Processes(core);
  let home = startedFor ?? rememberedHome(core.paths);
  let credentials = (): HermesCredential[] => [];
  let opening: Promise<void> | undefined;
  let isOpen = false;
  let linger: NodeJS.Timeout | undefined;
  let written = '';
  let ourTools = new Set<string>();
  let acceptedTools = new Set<string>();

  const parts = (): HermesPart[] => features.loaded().flatMap(({ hermes }) => hermes ?? []);
  const commands = (): HermesCommand[] => parts().flatMap((part) => part.commands ?? []);
  const pluginTools = (): AgentTool[] => parts().flatMap((part) => part.tools ?? []);

  function publish(): void {
    if (!home || !isOpen) return;
    const on = features.toolGroups().flatMap(({ group, feature }) => (isOff(group) ? [] : feature));
    const anyAgent = { id: '', name: 'Hermes', localOnly: false };
    const tools = [...pluginTools(), ...on.flatMap((feature) => feature.agentTools?.(anyAgent) ?? [])];
    const granted = parts().flatMap((part) => part.granted?.() ?? []);
    ourTools = new Set(tools.map(({ name }) => name));
    const pins: Manifest['pins'] = Object.assign({}, ...granted.map((each) => each.pins));
    acceptedTools = new Set(Object.values(pins).flatMap((digests) => (digests === 'any' ? [] : Object.keys(digests))));
    const guards = pipeline.guards();
    const text = JSON.stringify({
      format: MANIFEST_FORMAT,
      home,
      endsWithHermes: startedFor !== undefined,
      tools: tools.map((tool) => {
        const { name, description = '', inputSchema } = tool.definition();
        return { name, description, parameters: inputSchema };
      }),
      pluginTools: pluginTools().map(({ name }) => name),
      commands: commands().map(({ name, description, usage }) => ({ name, description, usage })),
      calls: patternsOf(guards, 'calls'),
      results: patternsOf(guards, 'results'),
      masksTexts: guards.some((guard) => guard.masksTexts?.()),
      guidance: on.flatMap(({ hermes }) => hermes?.guidance ?? []).join('\n\n'),
      grants: granted.flatMap(({ grants }) => grants),
      pins,
    } satisfies Manifest);
    if (text !== written) writePrivateFile(manifestFile(core.paths), text);
    written = text;
  }

  async function open(profile: string): Promise<void> {
    // Sandboxes hide the profile that this names, and a service that the owner started was not told of it.
    process.env.HERMES_HOME ||= profile;
    credentials = (await import('./own-credentials.ts')).followCredentials(profile);
    await features.loadFor('hermes');
    // Hermes learns its tools from the manifest, and never asks for a list.
    await features.loadFor('agents');
    for (const part of parts()) await part.open?.(profile);
    isOpen = true;
  }

  function lastProcessEnded(): Promise<void> {
    return new Promise((resolve) => {
      linger = setTimeout(() => processes.list().length === 0 && resolve(), LINGER_MILLISECONDS).unref();
      core.changes.on('hermes-processes', () => linger?.refresh());
    });
  }

  return {
    profile: { processes, credentials: () => credentials(), home: () => home },
    finished: startedFor ? lastProcessEnded() : undefined,
    keepAlive: () => void linger?.refresh(),
    async prepare() {
      if (home) opening = open(home);
      await opening;
    },
    agentRoutes(app) {
      processes.routes(app);
      serveCalls(app, core, pipeline, {
        isOurs: (tool) => ourTools.has(tool),
        isAccepted: (tool) => acceptedTools.has(tool),
      });
      serve(app, bridge.hello, async ({ body: { home: asking } }) => {
        home ??= asking;
        opening ??= open(home)
          .then(publish)
          .catch((error) => {
            opening = undefined;
            throw error;
          });
        await opening;
        return { isYours: asking === home || realpathSync(asking) === realpathSync(home) };
      });
      serve(app, bridge.command, async ({ request: { agent }, body: { name, text, place } }, reply) => {
        const command = commands().find((each) => each.name === name);
        if (!command) throw new Refusal('not_found', `This version of Sharelet has no /${name}.`);
        return { text: await command.run(text.trim(), { agent, place, signal: signalOf(reply) }) };
      });
      serve(app, bridge.tool, ({ request: { agent }, body: { name } }, reply) => {
        const tool = pluginTools().find((each) => each.name === name);
        if (!tool) throw new Refusal('not_found', `There is no tool named ${name}.`);
        return options.tools.callUnguarded(tool, { agent, signal: signalOf(reply) });
      });
    },
    start() {
      const watched = new Set<string>();
      function watch(): void {
        const topics = [...parts(), ...pipeline.guards()].flatMap((each) => each.topics ?? []);
        for (const topic of ['agent-tools', ...topics]) {
          if (!watched.has(topic)) core.changes.on(topic, publish);
          watched.add(topic);
        }
        publish();
      }
      watch();
      features.onLoad(watch);
    },
    stop: () => processes.stop(),
  };
}
