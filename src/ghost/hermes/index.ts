import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { Core } from '../../core/core.ts';
import type { HermesCall, HermesPart, Ruling } from '../../core/hermes.ts';
import { Refusal } from '../../protocol/errors.ts';
import type { Asking } from '../asking.ts';
import type { DryRuns } from '../dry-runs.ts';
import type { Records } from '../records.ts';
import { type Holder, type Holders, type Holding, openHolders } from './holders.ts';
import { maskingGuard } from './masking-guard.ts';
import { CONFINED_TOOLS, DELEGATING_TOOL, HARMLESS_TOOLS, PROCESS_READS, PROCESS_TOOLS } from './tools.ts';

export interface Means {
  dryRuns(): Promise<DryRuns>;
  asking: Asking;
  holders: Holders;
  /** The Hermes home, which need not be where the service would look for it. */
  hidden(): string[];
  mask(text: string): string;
}

export const USAGE = 'on [FOLDER] | off [keep|discard] | status | diff | verify | apply [PATH…] | discard';

/** Puts Hermes's conversations into dry runs. */
export function dryRunsInHermes(
  core: Core,
  records: Records,
  given: Omit<Means, 'holders'>,
): { part: HermesPart; routes(app: FastifyInstance): void } {
  const holders = openHolders(core, records);
  const means = { ...given, holders };

  async function before(call: HermesCall): Promise<Ruling | undefined> {
    const { tool, args, place } = call;
    const holding = holders.find(place);
    if (holding?.record.state !== 'on') return undefined;
    const { id, root } = holding.record;
    await holders.add(holding.record, staying(holding, call));

    const run = (await means.dryRuns()).get(id);
    if (tool === DELEGATING_TOOL) return undefined;
    if (PROCESS_TOOLS.includes(tool)) {
      const isRead = PROCESS_READS.includes(String(args.action));
      return isRead ? undefined : { through: { runner: 'dry-run', input: { id, ownProcessOnly: true } } };
    }
    const obstacle = obstacleTo(call);
    if (obstacle) {
      run.noteBlocked('tool', tool);
      throw new Refusal('forbidden', `This conversation is in a dry run of ${root}. ${obstacle}`);
    }
    core.pause.refuseIfOn();
    const unhidden = means.hidden().filter((path) => !run.record.hide.includes(path));
    if (unhidden.length > 0) {
      run.record.hide.push(...unhidden);
      await Promise.all([run.stop(), run.save()]);
    }
    const isMounted = ['overlay', 'copy'].includes(holding.record.confinement);
    return { through: { runner: 'dry-run', input: { id, root, view: isMounted ? root : run.view().keptAt } } };
  }

  return {
    part: {
      topics: ['ghost'],
      guards: [
        {
          name: 'dry run',
          calls: () => (holders.exist() ? { tools: ['*'], except: HARMLESS_TOOLS } : undefined),
          before,
        },
        maskingGuard(holders, means.dryRuns),
      ],
      commands: [
        {
          name: 'ghost',
          description: 'Dry run: keep changes aside until the owner applies them',
          usage: USAGE,
          run: async (text, from) => means.mask(await (await import('./command.ts')).answer(text, from, means)),
        },
      ],
    },
    routes(app) {
      app.post('/hermes/dry-runs/profile', async ({ body }) => {
        const { root } = z.object({ root: z.string() }).parse(body);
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

function obstacleTo({ tool, place }: HermesCall): string | undefined {
  if (!CONFINED_TOOLS.includes(tool)) {
    return `${tool} cannot be confined to it, so it is refused. The terminal and the file tools work.`;
  }
  if (place.backend !== 'local') return `It needs Hermes's local terminal, and this one is ${place.backend}.`;
  // Hermes shares one backend among all calls that name no task.
  if (!place.task || place.task === 'default') return 'The call names no task, so it cannot be confined.';
  return undefined;
}
