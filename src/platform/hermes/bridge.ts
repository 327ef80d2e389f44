import { realpathSync } from 'node:fs';
import { z } from 'zod';
import type { AgentTool } from '../calls/agent-tool.ts';
import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import type { HermesCommand, HermesCredential, HermesGuard, HermesProfile } from './types.ts';
import { signalOf } from '../doors/http.ts';
import { writePrivateFile } from '../system/private-file.ts';
import { Refusal } from '../contract/errors.ts';
import type { Shelves, ToolHost } from '../../features/servers/hosted.ts';
import { guardRoutes, patternsOf, placeSchema, textRoutes } from './guards.ts';
import type { LentTools } from '../../features/hermes/lent-tools.ts';
import { type Manifest, manifestFile, rememberedHome } from './manifest.ts';
import { ownerGuard } from '../../features/hermes/owner-guard.ts';
import { createOwnerView, type OwnerViewOptions } from '../../features/hermes/owner-view.ts';
import { Processes } from './processes.ts';

/** Long enough for the process that started the service to attach, and for one `hermes chat -q` to follow another. */
const LINGER_MILLISECONDS = 10_000;

const commandSchema = z.object({ name: z.string(), text: z.string(), place: placeSchema });

export interface HermesOptions extends Pick<OwnerViewOptions, 'features' | 'entryFile' | 'bell'> {
  /** The profile whose plugin started the service, which then ends after the last Hermes process. */
  startedFor?: string;
  shelves: Shelves;
  isOff(group: string): boolean;
}

export interface Hermes extends Feature, ToolHost, HermesProfile {
  home(): string | undefined;
}

/** The service's side of the Hermes plugin. It does nothing until a profile has used this data folder. */
export function createHermes(core: Core, options: HermesOptions): Hermes {
  const { features, startedFor, shelves, isOff } = options;
  const processes = new Processes(core);
  let home = startedFor ?? rememberedHome(core.paths);
  let lent: LentTools | undefined;
  let credentials = (): HermesCredential[] => [];
  let opening: Promise<void> | undefined;
  let linger: NodeJS.Timeout | undefined;
  let written = '';
  let ourTools = new Set<string>();

  const problems = (): string[] => lent?.problems() ?? [];
  const view = createOwnerView(core, { ...options, problems, held: () => lent?.held() ?? [] });
  const guards = (): HermesGuard[] => features().flatMap(({ hermes }) => hermes?.guards ?? []);
  const commands = (): HermesCommand[] => features().flatMap(({ hermes }) => hermes?.commands ?? []);

  function doorTools(): AgentTool[] {
    const anyAgent = { id: '', name: 'Hermes', localOnly: false };
    return features().flatMap(({ agentTools }) =>
      !agentTools || isOff(agentTools.group) ? [] : agentTools.list(anyAgent),
    );
  }

  function guidance(): string {
    const on = features().filter(({ agentTools }) => !agentTools || !isOff(agentTools.group));
    return on.flatMap(({ hermes }) => hermes?.guidance ?? []).join('\n\n');
  }

  function publish(): void {
    if (!home || !lent) return;
    const offered = doorTools();
    ourTools = new Set(offered.map(({ name }) => name));
    const text = JSON.stringify({
      home,
      endsWithHermes: startedFor !== undefined,
      tools: [...view.tools, ...offered].map((tool) => {
        const { name, description = '', inputSchema } = tool.definition();
        return { name, description, parameters: inputSchema };
      }),
      pluginTools: view.tools.map(({ name }) => name),
      commands: commands().map(({ name, description, usage }) => ({ name, description, usage })),
      calls: patternsOf(guards(), 'calls'),
      results: patternsOf(guards(), 'results'),
      masksTexts: guards().some((guard) => guard.masksTexts?.()),
      guidance: guidance(),
      ...lent.forManifest(),
    } satisfies Manifest);
    if (text !== written) writePrivateFile(manifestFile(core.paths), text);
    written = text;
  }

  async function open(profile: string): Promise<void> {
    // Sandboxes hide the profile that this names, and a service that the owner started was not told of it.
    process.env.HERMES_HOME ||= profile;
    credentials = (await import('./own-credentials.ts')).followCredentials(profile);
    const tools = new (await import('../../features/hermes/lent-tools.ts')).LentTools(core, profile, shelves, processes);
    await tools.refresh();
    lent = tools;
  }

  function lastProcessEnded(): Promise<void> {
    return new Promise((resolve) => {
      linger = setTimeout(() => processes.list().length === 0 && resolve(), LINGER_MILLISECONDS).unref();
      core.changes.on('hermes-processes', () => linger?.refresh());
    });
  }

  return {
    processes,
    credentials: () => credentials(),
    home: () => home,
    refresh: async () => lent?.refresh(),
    call: async (...call) => (await lent?.call(...call)) ?? { kind: 'unsent', detail: 'Hermes is not running.' },
    finished: startedFor ? lastProcessEnded() : undefined,
    hermes: { guards: [ownerGuard(core.paths)], commands: view.commands, topics: ['tools', 'hermes-grants'] },
    findings: () => problems().map((problem) => ({ problem, remedy: "Correct it in Hermes's config.yaml." })),
    async prepare() {
      if (home) opening = open(home);
      await opening;
    },
    agentRoutes(app) {
      // Hermes Desktop can ask about a profile in which no process runs.
      if (startedFor) app.addHook('onRequest', (_request, _reply, done) => done(void linger?.refresh()));
      processes.routes(app);
      view.routes(app);
      const isOurs = (tool: string): boolean => ourTools.has(tool) || view.tools.some(({ name }) => name === tool);
      app.register(async (scope) => guardRoutes(scope, guards(), isOurs));
      textRoutes(app, guards());
      app.post('/hermes/hello', async ({ body }) => {
        const asking = z.object({ home: z.string() }).parse(body).home;
        home ??= asking;
        opening ??= open(home).then(publish);
        await opening;
        return { isYours: asking === home || realpathSync(asking) === realpathSync(home) };
      });
      app.post('/hermes/inventory', { bodyLimit: 64 * 1024 * 1024 }, async ({ body }) => {
        await lent?.take(body);
        return {};
      });
      app.post('/hermes/commands', async ({ body, agent }, reply) => {
        const { name, text, place } = commandSchema.parse(body);
        const command = commands().find((each) => each.name === name);
        if (!command) throw new Refusal('not_found', `This version of Sharelet has no /${name}.`);
        return { text: await command.run(text.trim(), { agent, place, signal: signalOf(reply) }) };
      });
      // These only tell how things stand, so unlike the door's tools they answer while everything is paused.
      app.post('/hermes/tools', ({ body, agent }, reply) => {
        const { name } = z.object({ name: z.string() }).parse(body);
        const tool = view.tools.find((each) => each.name === name);
        if (!tool) throw new Refusal('not_found', `There is no tool named ${name}.`);
        return tool.call({}, { agent, signal: signalOf(reply) });
      });
    },
    start() {
      const topics = features().flatMap(({ hermes }) => hermes?.topics ?? []);
      for (const topic of new Set(['agent-tools', ...topics])) core.changes.on(topic, publish);
      publish();
    },
    async stop() {
      processes.stop();
      await lent?.stop();
    },
  };
}
