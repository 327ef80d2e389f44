import type { Refusal } from '../contract/errors.ts';
import type { Json, JsonObject } from '../contract/json.ts';
import type { Approval } from './contract/approvals.ts';

/** One sort of thing that the owner can be asked for. */
export interface ApprovalKind<Action extends JsonObject = JsonObject> {
  /** Names the wording in the console's catalogs. */
  name: string;
  /** An English sentence. It goes to the ledger and to notifications, so it names no secret and no guest's input. */
  title(action: Action): string;
  /** What granting it would open, for the signing page to show above the entries. */
  effect?(action: Action): Promise<unknown>;
  narrowable?: (keyof Action & string)[];
  /** Entries that never reach the disk. The request is then withdrawn if the service stops. */
  unsaved?: (keyof Action & string)[];
  /** Why this can never be granted, if so. Approving then fails the request, and throws the refusal. */
  obsolete?(action: Action): Refusal | undefined;
  /**
   * Does what was asked, inside the write that approves it, so exactly once. Returns the outcome,
   * or throws a refusal, which leaves the request pending. Without it, the asker spends the approval.
   */
  grant?(approval: Approval<Action>): Json | undefined;
  /** In place of `grant`, for slow work. It follows the write, once. Rejecting fails the request. */
  carryOut?(action: Action): Promise<unknown>;
}
