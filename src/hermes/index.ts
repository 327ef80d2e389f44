import { realpathSync } from 'node:fs';
import { z } from 'zod';
import type { AgentTool } from '../core/agent-tool.ts';
import type { Core } from '../core/core.ts';
import type { Feature } from '../core/feature.ts';
import type { HermesCommand, HermesGuard, HermesProcesses } from '../core/hermes.ts';
import { signalOf } from '../core/http.ts';
import { writePrivateFile } from '../core/private-file.ts';
import { Refusal } from '../protocol/errors.ts';
import { guardRoutes, patternsOf, placeSchema } from './guards.ts';
import { type Manifest, manifestFile, rememberedHome } from './manifest.ts';
import { Processes } from './processes.ts';

/** Long enough for the process that started the service to attach, and for one `hermes chat -q` to follow another. */
const LINGER_MILLISECONDS = 10_000;

const commandSchema = z.object({ name: z.string(), text: z.string(), place: placeSchema });

export interface HermesOptions {
  /** The profile whose plugin started the service, which then ends after the last Hermes process. */
  startedFor?: string;
  features(): Feature[];
  isOff(group: string): boolean;
}

/** The service's side of the Hermes plugin. It does nothing until a profile has used this data folder. */
export function createHermes(core: Core, options: HermesOptions): Feature & { processes: HermesProcesses } {
  const processes = new Processes(core.changes);
  let home = options.startedFor ?? rememberedHome(core.paths);
  let written = '';
  let ourTools = new Set<string>();

  const guards = (): HermesGuard[] => options.features().flatMap(({ hermes }) => hermes?.guards ?? []);
  const commands = (): HermesCommand[] => options.features().flatMap(({ hermes }) => hermes?.commands ?? []);

  function agentTools(): AgentTool[] {
    const anyAgent = { id: '', name: 'Hermes', localOnly: false };
    return options
      .features()
      .flatMap(({ agentTools }) => (!agentTools || options.isOff(agentTools.group) ? [] : agentTools.list(anyAgent)));
  }

  function publish(): void {
    if (!home) return;
    const tools = agentTools().map((tool) => tool.definition());
    ourTools = new Set(tools.map(({ name }) => name));
    const text = JSON.stringify({
      home,
      tools: tools.map(({ name, description = '', inputSchema }) => ({ name, description, parameters: inputSchema })),
      commands: commands().map(({ name, description, usage }) => ({ name, description, usage })),
      calls: patternsOf(guards(), 'calls'),
      results: patternsOf(guards(), 'results'),
    } satisfies Manifest);
    if (text !== written) writePrivateFile(manifestFile(core.paths), text);
    written = text;
  }

  function lastProcessEnded(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => processes.list().length === 0 && resolve(), LINGER_MILLISECONDS).unref();
      core.changes.on('hermes-processes', () => timer.refresh());
    });
  }

  return {
    processes,
    finished: options.startedFor ? lastProcessEnded() : undefined,
    agentRoutes(app) {
      processes.routes(app);
      guardRoutes(app, guards(), (tool) => ourTools.has(tool));
      app.post('/hermes/hello', ({ body }) => {
        const asking = z.object({ home: z.string() }).parse(body).home;
        if (!home) {
          home = asking;
          publish();
        }
        return { isYours: asking === home || realpathSync(asking) === realpathSync(home) };
      });
      app.post('/hermes/commands', async ({ body, agent }, reply) => {
        const { name, text, place } = commandSchema.parse(body);
        const command = commands().find((each) => each.name === name);
        if (!command) throw new Refusal('not_found', `This version of Sharelet has no /${name}.`);
        return { text: await command.run(text.trim(), { agent, place, signal: signalOf(reply) }) };
      });
    },
    start() {
      const topics = options.features().flatMap(({ hermes }) => hermes?.topics ?? []);
      for (const topic of new Set(['agent-tools', ...topics])) core.changes.on(topic, publish);
      publish();
    },
    stop: () => processes.stop(),
  };
}
