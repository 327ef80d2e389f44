import type { HermesGuard, HermesPlace } from '../../../platform/hermes/types.ts';
import { maskedResult } from '../../../platform/vault/masked-text.ts';
import type { DryRuns } from '../dry-runs.ts';
import type { DryRunMasking } from '../masking.ts';
import type { Holders } from './holders.ts';

/** Keeps the values of a project's `.env` files from a conversation that is in its dry run. */
export function maskingGuard(holders: Holders, dryRuns: () => Promise<DryRuns>): HermesGuard {
  async function maskingAt(place: HermesPlace): Promise<DryRunMasking | undefined> {
    const record = holders.find(place)?.record;
    return record?.state === 'on' ? (await dryRuns()).get(record.id).masking() : undefined;
  }

  return {
    name: 'dry run secrets',
    // A value that is replaced while a command prints it must have been seen before.
    calls: () => (holders.exist() ? { tools: ['terminal', 'write_file', 'patch', 'process*'] } : undefined),
    before: async ({ place, asked }) => void (await maskingAt(place))?.refuseMarkers(asked),
    results: () => (holders.exist() ? { tools: ['*'] } : undefined),
    async after({ place }, result) {
      const masking = await maskingAt(place);
      return masking ? maskedResult(result, masking) : result;
    },
    masksTexts: holders.exist,
    async maskingFor({ place }) {
      const masking = await maskingAt(place);
      return masking && ((text) => maskedResult(text, masking));
    },
  };
}
