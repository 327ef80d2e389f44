import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { JsonObject } from '../../../platform/contract/json.ts';
import type { ContentBlock } from '../../../platform/contract/tool-data.ts';
import type { FileCheck } from '../../../platform/vault/file-check/check.ts';
import type { Turn } from '../../servers/api.ts';
import type { BoundInput, CompiledInputs } from '../inputs/types.ts';

/** What file routes may do for the holder of a link. */
export interface FileAccess {
  linkId: string;
  /** Throws the refusal that a run would get now, so that a dead link takes no uploads. */
  runnableInputs(): CompiledInputs;
}

export interface Files {
  /** Under `<base>/api/v1`, in a scope of their own. The token is already checked. */
  guestRoutes(app: FastifyInstance, accessOf: (request: FastifyRequest) => FileAccess): void;
  /**
   * Takes a run's uploads as it is admitted, or throws an `invalid_input` refusal.
   * Returns nothing for a run that needs no work on disk.
   */
  claim(linkId: string, runId: string, input: BoundInput): RunFiles | undefined;
  /** Removes a link's uploads and downloads. */
  purge(linkId: string): Promise<void>;
  stop(): void;
}

export interface RunFiles {
  /** Whether the tool is given a path in a folder of the run's own. */
  hasFolder: boolean;
  /** Just before dispatch: makes the run's folder, puts it where a confined process sees it, and gives the final arguments. */
  prepare(place?: Turn['runsFolder']): Promise<JsonObject>;
  /** Takes that folder back, with all else that the process has left there. */
  withdraw(): Promise<void>;
  /** After a success: keeps the files that the tool wrote, and links to them. Those that fail the check are left out. */
  collect(check?: FileCheck): Promise<ContentBlock[]>;
  /** Takes the run's own paths out of a text that the guest will see. */
  hidePaths(text: string): string;
  /** Called once, last. Uploads of a run that never reached the tool can be used again. */
  release(outcome: 'sent' | 'unsent'): Promise<void>;
}
