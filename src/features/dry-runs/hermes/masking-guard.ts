import type { Guard } from '../../../platform/calls/guard.ts';
import type { HermesPlace } from '../../../platform/hermes/schemas.ts';
import type { DryRuns } from '../dry-runs.ts';
import type { DryRunMasking } from '../masking.ts';
import type { Holders } from './holders.ts';

/** Keeps the values of a project's `.env` files from a conversation that is in its dry run. */
export function maskingGuard(holders: Holders, dryRuns: () => Promise<DryRuns>): Guard {
  async function maskingAt(place: HermesPlace): Promise<DryRunMasking | undefined> {
    const record = holders.find(place)?.record;
    return record?.state === 'on' ? (await dryRuns()).get(record.id).masking() : undefined;
  }

  return {
    id: 'dry-run-env',
    name: 'dry run secrets',
    onlyInHermes: true,
    // A value that is replaced while a command prints it must have been seen before.
    calls: () => (holders.exist() ? { tools: ['terminal', 'write_file', 'patch', 'process*'] } : undefined),
    before: async ({ place, asked }) => void (await maskingAt(place))?.refuseMarkers(asked),
    results: () => (holders.exist() ? { tools: ['*'] } : undefined),
    masksTexts: holders.exist,
    maskingFor: async ({ place }) => (await maskingAt(place))?.env,
  };
}
