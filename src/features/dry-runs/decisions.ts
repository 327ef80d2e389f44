import { renameSync } from 'node:fs';
import { messageOf, Refusal } from '../../platform/contract/errors.ts';
import { removeTree } from '../../platform/system/remove-tree.ts';
import { applyChanges, undoApply } from './apply/apply.ts';
import { chosenItems } from './apply/plan.ts';
import type { Listing } from './changes/listing.ts';
import type { ApplyOutcome, UndoOutcome } from './contract/changes.ts';
import type { Places } from './places.ts';
import type { DryRunRecord, LedgerEvent, Records } from './records.ts';
import type { ApplyRequest, OffRequest } from './schemas.ts';
import type { Workspace } from './workspace.ts';

/** What becomes of one dry run's changes. Each decision ends the commands that are running in it. */
export class Decisions {
  constructor(
    private readonly record: DryRunRecord,
    private readonly records: Records,
    private readonly places: Places,
    private readonly workspace: Workspace,
  ) {}

  /** What an undo would put back. */
  undoableFiles(): string[] {
    return this.workspace.journal.latest()?.changes ?? [];
  }

  apply(request: ApplyRequest): Promise<ApplyOutcome> {
    return this.workspace.inTurn(async (workspace) => {
      const listing = await this.#stopIf((current) => chosenItems(current, request));
      const outcome = await applyChanges(workspace.layer, workspace.journal, listing, request);
      await this.#saveDone('The apply', {
        event: 'applied',
        facts: { changes: outcome.applied.length, conflicts: outcome.conflicts.length },
      });
      return outcome;
    });
  }

  /** With `at`, only if the latest apply is still that one. */
  undo(at?: number): Promise<UndoOutcome> {
    return this.workspace.inTurn(async (workspace) => {
      await workspace.prepare();
      const latest = workspace.journal.latest();
      if (!latest) throw new Refusal('not_found', 'There is no apply to undo.');
      if (at !== undefined && at !== latest.at)
        throw new Refusal('conflict', 'The latest apply is no longer the one that you were shown.');
      await this.#stopIf(() => {});
      const outcome = await undoApply(workspace.layer, workspace.journal);
      this.record.ended = undefined;
      await this.#saveDone('The undo', { event: 'undone', facts: { changes: outcome.restored.length } });
      return outcome;
    });
  }

  /** With `version`, only if the changes are still those. */
  discard(version?: string): Promise<void> {
    return this.workspace.inTurn(async (workspace) => {
      if (version) await this.#stopIf((listing) => refuseUnlessCurrent(listing, version));
      await workspace.discard();
      Object.assign(this.record, { blocked: [], verdict: undefined });
      await this.records.save(this.record, { event: 'discarded' });
    });
  }

  /** `kept`: the dry run stays, switched off, for its changes or its undo. */
  off({ keep, discard, version, undoAt }: OffRequest): Promise<{ kept: boolean }> {
    return this.workspace.inTurn(async (workspace) => {
      const { record } = this;
      if (keep) {
        await workspace.stop();
        record.state = 'off';
        await this.records.save(this.record, { event: 'suspended' });
        return { kept: true };
      }
      if (!discard) await this.#stopIf(refuseIfChanged);
      else if (version) await this.#stopIf((listing) => refuseUnlessCurrent(listing, version));
      const undoable = workspace.journal.latest();
      if (undoable && !(discard && (!version || undoAt === undoable.at))) {
        if (discard) await workspace.discard();
        Object.assign(record, { state: 'off', ended: true, blocked: [], verdict: undefined });
        await this.records.save(this.record, { event: 'ended' });
        return { kept: true };
      }
      await this.#remove({ event: 'ended' });
      return { kept: false };
    });
  }

  /** Removes one that has ended. The next dry run of its folder, if given, takes over its undo. */
  remove(next?: Places): Promise<void> {
    return this.workspace.inTurn(async (workspace) => {
      if (next && workspace.journal.latest()) renameSync(this.places.journal, next.journal);
      await this.#remove();
    });
  }

  async #remove(entry?: LedgerEvent): Promise<void> {
    const { all } = this.records;
    await this.workspace.close();
    all.splice(all.indexOf(this.record), 1);
    await this.records.save(this.record, entry);
    await removeTree(this.places.folder);
  }

  /** The real folder has changed by now, so a failure here must not read as if it had not. */
  #saveDone(deed: string, entry: LedgerEvent): Promise<void> {
    return this.records.save(this.record, entry).catch((error) => {
      throw new Refusal('conflict', `${deed} was carried out, but the ledger could not record it. ${messageOf(error)}`);
    });
  }

  /** Checks before ending the commands, so that a refusal costs nothing, and again on what they left. */
  async #stopIf(check: (listing: Listing) => unknown): Promise<Listing> {
    if (this.workspace.isBusy) check(await this.workspace.list());
    await this.workspace.stop();
    const listing = await this.workspace.list();
    check(listing);
    this.workspace.forgetItems();
    return listing;
  }
}

function refuseUnlessCurrent(listing: Listing, version: string): void {
  if (listing.version !== version)
    throw new Refusal('conflict', 'The changes are no longer the ones that you were shown.');
}

function refuseIfChanged({ changes, version }: Listing): void {
  if (changes.length === 0) return;
  const message = `The dry run has changes (${changes.length}). Apply them, or choose to keep or discard them.`;
  throw new Refusal('confirmation_required', message, { data: { changes: changes.length, version } });
}
