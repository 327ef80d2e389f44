import type { Approval } from '../../protocol/approvals.ts';
import type { Json, JsonObject } from '../../protocol/json.ts';

/** One sort of thing that the owner can be asked for. */
export interface ApprovalKind<Action extends JsonObject = JsonObject> {
  /** Names the wording in the console's catalogs. */
  name: string;
  /** An English sentence. It goes to the ledger and to notifications, so it names no secret and no guest's input. */
  title(action: Action): string;
  narrowable?: (keyof Action & string)[];
  /** Entries that never reach the disk. The request is then withdrawn if the service stops. */
  unsaved?: (keyof Action & string)[];
  /**
   * Does what was asked, inside the write that approves it, so exactly once. Returns the outcome,
   * or throws a refusal, which leaves the request pending. Without it, the asker spends the approval.
   */
  grant?(approval: Approval<Action>): Json | undefined;
}
