import { Refusal } from '../../platform/contract/errors.ts';
import { markerFor } from '../../platform/vault/contract/secrets.ts';
import { inTurn, markedNamesIn } from '../../platform/vault/masked-text.ts';
import type { EnvMasking, Masking, Vault } from '../../platform/vault/types.ts';

/** For all that an agent or a model gets from a dry run: the stored secrets, and those of the project's `.env` files. */
export interface DryRunMasking extends Masking {
  /** The `.env` files' values alone, for the pipeline of calls, which masks the stored secrets itself. */
  env: Masking;
  /** Throws if a call would write a marker where the agent read one. */
  refuseMarkers(args: unknown): void;
}

export function dryRunMasking(stored: Vault, env: EnvMasking): DryRunMasking {
  return {
    ...inTurn(stored, env),
    env,
    refuseMarkers(args) {
      const name = markedNamesIn(args).find((each) => env.names.has(each) || stored.has(each));
      if (!name) return;
      throw new Refusal(
        'invalid_request',
        `${markerFor(name)} only stands for a secret in what you read, and the file has the real value. ` +
          'Writing the marker would destroy it. Change other lines with a patch or sed, append to the file, or copy it with cp.',
      );
    },
  };
}
