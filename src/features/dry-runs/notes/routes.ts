import type { FastifyInstance } from 'fastify';
import { Refusal } from '../../../platform/contract/errors.ts';
import { serve } from '../../../platform/doors/serve.ts';
import type { Platform } from '../../../platform/platform.ts';
import type { ModelNotes } from '../contract/dry-runs.ts';
import { dryRunRoutes } from '../contract/routes.ts';
import type { OpenDryRun } from '../dry-run.ts';
import type { DryRuns } from '../dry-runs.ts';
import type { Judgements } from '../signing.ts';
import type { ModelAccess } from './write.ts';

/** A model's remarks on a dry run's changes. They are kept in memory, and decide nothing. */
export function noteRoutes(
  app: FastifyInstance,
  platform: Platform,
  dryRuns: () => Promise<DryRuns>,
  access: ModelAccess,
  judgements: Judgements,
): void {
  const enabled = process.env.GHOST_RUN_AI === '1';
  const kept = new WeakMap<OpenDryRun, ModelNotes['notes']>();
  const shown = (run: OpenDryRun): ModelNotes => ({ enabled, notes: kept.get(run) ?? {} });

  serve(app, dryRunRoutes.notes, async ({ params }) => shown((await dryRuns()).get(params.id)));
  serve(
    app,
    dryRunRoutes.writeNotes,
    async ({ params }) => {
      if (!enabled) throw new Refusal('forbidden', 'Model notes are off. Start Sharelet with GHOST_RUN_AI=1.');
      const run = (await dryRuns()).get(params.id);
      const { changes } = await run.changes();
      const current = new Set(changes.map(({ id }) => id));
      const { notes } = shown(run);
      const { writeNotes } = await import('./write.ts');
      const written = await writeNotes(
        run,
        changes.filter(({ id }) => notes[id] === undefined),
        access,
      );
      kept.set(run, Object.fromEntries([...Object.entries(notes).filter(([id]) => current.has(id)), ...written]));
      await run.save({ event: 'notes_written', facts: { changes: written.length } });
      platform.changes.emit('dry-run-notes');
      return shown(run);
    },
    judgements.writeNotes,
  );
}
