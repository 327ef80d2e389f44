import type { FastifyInstance } from 'fastify';
import type { Guard, HermesCall, Ruling } from '../../../platform/calls/guard.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { Json } from '../../../platform/contract/json.ts';
import { serve } from '../../../platform/doors/serve.ts';
import type { HermesPart } from '../../../platform/hermes/types.ts';
import type { Platform } from '../../../platform/platform.ts';
import { dryRunRoutes } from '../contract/routes.ts';
import type { Records } from '../records.ts';
import { type Context, USAGE } from './context.ts';
import { type Holder, type Holding, openHolders } from './holders.ts';
import { maskingGuard } from './masking-guard.ts';
import {
  DELEGATING_TOOL,
  HARMLESS_TOOLS,
  PROCESS_READS,
  PROCESS_TOOLS,
  SHELL_TOOLS,
  SIDE_ROUTE,
  SKILL_TOOL,
} from './tools.ts';

/** Puts Hermes's conversations into dry runs. */
export function dryRunsInHermes(
  platform: Platform<'hermes'>,
  records: Records,
  given: Omit<Context, 'holders'>,
): { guards: Guard[]; part: HermesPart; routes(app: FastifyInstance): void } {
  const holders = openHolders(platform, records);
  const context = { ...given, holders };

  async function before(call: HermesCall): Promise<Ruling | undefined> {
    const { args, place } = call;
    const tool = call.tool.name;
    const holding = holders.find(place);
    if (holding?.record.state !== 'on') return undefined;
    const { id, root, confinement } = holding.record;
    if (tool !== SIDE_ROUTE) await holders.add(holding.record, staying(holding, call));

    const run = (await context.dryRuns()).get(id);
    const view = ['overlay', 'copy'].includes(confinement) ? root : run.view().keptAt;
    const inHermes = { process: place.process, signal: call.signal };
    const { processes } = platform.hermes;
    if (PROCESS_TOOLS.includes(tool)) {
      if (PROCESS_READS.includes(String(args.action))) return undefined;
      if ((await processes.read('confinement', String(args.session_id), inHermes)) === id) return undefined;
      throw new Refusal('forbidden', 'That process was not started in this dry run, so it can only be read.');
    }
    const obstacle = obstacleTo(call);
    if (obstacle) {
      run.noteBlocked('tool', tool);
      throw new Refusal('forbidden', `This conversation is in a dry run of ${root}. ${obstacle}`);
    }
    if (tool === DELEGATING_TOOL) {
      if (!(await processes.read('isOn', 'delegation.worktree_isolation', inHermes))) return undefined;
      throw new Refusal(
        'forbidden',
        'No subagent starts in a dry run while delegation.worktree_isolation is on: it changes real files.',
      );
    }
    const usesShell = SHELL_TOOLS.includes(tool);
    if (usesShell) platform.pause.refuseIfOn();
    const unhidden = context.hidden().filter((path) => !run.record.hide.includes(path));
    if (unhidden.length > 0) {
      run.record.hide.push(...unhidden);
      await Promise.all([run.stop(), run.save()]);
    }
    return { through: { runner: 'dry-run', input: { id, root, view, usesShell } } };
  }

  return {
    guards: [
      {
        id: 'dry-run',
        name: 'dry run',
        onlyInHermes: true,
        topics: ['dry-runs'],
        calls: () => (holders.exist() ? { tools: ['*'], except: HARMLESS_TOOLS } : undefined),
        before,
      },
      maskingGuard(holders, context.dryRuns),
    ],
    part: {
      commands: [
        {
          name: 'ghost',
          description: 'Dry run: keep changes aside until the owner applies them',
          usage: USAGE,
          run: async (text, from) => context.mask(await (await import('./command.ts')).answer(text, from, context)),
        },
      ],
    },
    routes(app) {
      serve(app, dryRunRoutes.coverProfile, async ({ body: { root } }) => {
        const record = records.all.find((each) => each.root === root && !each.scope && each.state === 'on');
        if (!record) throw new Refusal('not_found', `${root} has no dry run that is on.`);
        await holders.add(record, ['profile']);
        return { text: 'It covers every conversation of this Hermes profile.' };
      });
    },
  };
}

/** So that a conversation stays in its dry run when it changes folder, is compressed or is resumed. */
function staying({ by }: Holding, { place }: HermesCall): Holder[] {
  if (by === 'profile' || place.ancestors.length > 0) return [];
  const conversation: Holder[] = place.conversation ? [`conversation ${place.conversation}`] : [];
  if (by.startsWith('process') || by.startsWith('chat')) return conversation;
  return [...conversation, place.chat ? `chat ${place.chat}` : `process ${place.process}`];
}

function obstacleTo({ tool: { name: tool }, args, place }: HermesCall): string | undefined {
  if (tool === SKILL_TOOL || tool === SIDE_ROUTE) return undefined;
  if (tool === DELEGATING_TOOL) {
    return namesImages(args)
      ? 'Hermes would fetch the images for a subagent from outside it. Leave them out.'
      : undefined;
  }
  if (!SHELL_TOOLS.includes(tool)) {
    return `${tool} cannot be confined to it, so it is refused. The terminal and the file tools work.`;
  }
  if (place.backend !== 'local') return `It needs Hermes's local terminal, and this one is ${place.backend}.`;
  // Hermes shares one backend among all calls that name no task.
  if (!place.task || place.task === 'default') return 'The call names no task, so it cannot be confined.';
  return undefined;
}

/** Hermes also takes a list that comes as a text holding JSON. */
function namesImages(value: Json | undefined): boolean {
  if (typeof value === 'string') {
    try {
      return namesImages(JSON.parse(value));
    } catch {
      return false;
    }
  }
  if (!value || typeof value !== 'object') return false;
  return Object.entries(value).some(([name, each]) => (name === 'images' ? String(each ?? '') : namesImages(each)));
}
