import { renameSync } from 'node:fs';
import { messageOf, Refusal } from '../../platform/contract/errors.ts';
import type { Platform } from '../../platform/platform.ts';
import { createProxy } from '../../platform/sandbox/proxy.ts';
import { removeTree } from '../../platform/system/remove-tree.ts';
import type { Vault } from '../../platform/vault/types.ts';
import { applyChanges, undoApply } from './apply/apply.ts';
import { chosenItems } from './apply/plan.ts';
import { detailOf, previewOf } from './changes/contents.ts';
import type { Listing } from './changes/listing.ts';
import { observed } from './confine/blocked.ts';
import { withoutKeys } from './confine/environment.ts';
import type { RunningCommand } from './confine/session.ts';
import { refuseUnlessShowable } from './confine/visibility.ts';
import type { ApplyOutcome, ChangeDetail, ChangeList, Preview, UndoOutcome } from './contract/changes.ts';
import type { CommandRequest } from './contract/commands.ts';
import type {
  Allowed,
  ApplyRequest,
  BlockedAttempt,
  DryRun,
  Ending,
  OffRequest,
  Verdict,
  VerifyRequest,
} from './contract/dry-runs.ts';
import { dryRunLimits } from './contract/dry-runs.ts';
import { EnvFiles } from './env-files.ts';
import { type DryRunMasking, dryRunMasking } from './masking.ts';
import type { Places } from './places.ts';
import type { DryRunRecord, LedgerEvent, Records } from './records.ts';
import { judgeTest, type TestApprovals, testCommandOf } from './verify.ts';
import { Workspace } from './workspace.ts';

export interface Surroundings {
  platform: Platform;
  records: Records;
  testApprovals: TestApprovals;
  secrets: Vault;
}

const LINE_CHARACTERS = 200;

/** All that can be done with one dry run. Who may do it is for the callers to decide. */
export class OpenDryRun {
  readonly commands = new Map<string, RunningCommand>();
  readonly #workspace: Workspace;
  readonly #envFiles: EnvFiles;
  #saving: NodeJS.Timeout | undefined;
  #verifying = 0;

  constructor(
    readonly record: DryRunRecord,
    private readonly places: Places,
    private readonly around: Surroundings,
  ) {
    const { paths, log, changes } = around.platform;
    this.#envFiles = new EnvFiles(around.secrets.envMasking(record.root), record);
    this.#workspace = new Workspace({
      record,
      places,
      log,
      dataDir: paths.dataDir,
      proxy: createProxy({
        rules: () => ({ isPublicOpen: false, hosts: record.allowed.hosts }),
        onBlocked: (host) => this.noteBlocked('network', host),
        refusal: (host) => `This dry run may not reach ${host}. Its owner can allow that host.`,
      }),
      onWritesOutside: (written) => {
        for (const path of written.slice(0, dryRunLimits.blockedAttempts)) this.noteBlocked('write', path);
      },
      onChange: () => changes.emit('dry-runs'),
    });
  }

  view(): DryRun {
    const { hasOverlays, testCommand, ignore, hide, ...shown } = this.record;
    const command = testCommandOf(shown.root, testCommand);
    const { journal } = this.#workspace;
    const applied = journal.latest();
    const approved = command !== undefined && this.around.testApprovals.has(shown.root, command);
    return {
      ...shown,
      keptAt: this.#keptAt,
      busy: this.#workspace.isBusy,
      running: this.#workspace.isBusy ? this.running() : undefined,
      verify: command ? { command, approved, running: this.#verifying > 0 } : undefined,
      undoable: applied && {
        at: applied.at,
        changes: applied.changes.length,
        partial: journal.isPartial() || undefined,
      },
    };
  }

  /** Take it afresh for each reply, after the text is there, since the project's `.env` files may have changed. */
  async masking(): Promise<DryRunMasking> {
    await this.#envFiles.lookAgain(this.#keptAt);
    return dryRunMasking(this.around.secrets, this.#envFiles.masking);
  }

  /** The command lines of all that is running, as the owner is shown them. */
  running(): string[] {
    // Cut between words, since half of a secret would not be masked.
    const shortened = (line: string): string =>
      line.length > LINE_CHARACTERS ? line.slice(0, LINE_CHARACTERS).replace(/\S*$/, '…') : line;
    return [...new Set(this.#workspace.running.map((line) => shortened(this.around.secrets.mask(line))))];
  }

  /** Nothing is ended that the owner was not asked about. */
  refuseToEndUnless(agreed: Ending['ends']): void {
    const running = this.running();
    if (agreed === true || running.every((line) => agreed?.includes(line))) return;
    const message = `Nothing was done, as it would end what is running in the dry run: ${running.join('; ')}`;
    throw new Refusal('confirmation_required', message, { data: { running } });
  }

  /** What an undo would put back. */
  undoableFiles(): string[] {
    return this.#workspace.journal.latest()?.changes ?? [];
  }

  save(entry?: LedgerEvent): Promise<void> {
    return this.around.records.save(this.record, entry);
  }

  prepare(): Promise<void> {
    return this.#inTurn((workspace) => workspace.prepare());
  }

  recover(): Promise<void> {
    return this.#inTurn((workspace) => workspace.recover());
  }

  async changes(): Promise<ChangeList> {
    const { version, changes } = await this.#inTurn((workspace) => workspace.list());
    return { version, changes };
  }

  async detail(id: string): Promise<ChangeDetail> {
    const detail = await this.#inTurn(async (workspace) => detailOf(workspace.layer, await workspace.item(id)));
    this.#envFiles.noteRemoved(detail);
    return detail;
  }

  preview(id: string, side: 'before' | 'after'): Promise<Preview> {
    return this.#inTurn(async (workspace) => previewOf(workspace.layer, await workspace.item(id), side));
  }

  /**
   * `env` is the caller's. Without one, the service's serves, and then no key is passed on.
   * Only the owner's can bring more toolchains into view.
   */
  run(request: CommandRequest, isOwners = false): Promise<RunningCommand> {
    return this.#inTurn(async (workspace) => {
      this.around.platform.pause.refuseIfOn();
      if (this.record.state === 'off')
        throw new Refusal('conflict', 'The dry run is off. Switch it on to run commands.');
      const env = request.env ? withoutKeys(request.env, this.record.allowed.keys) : withoutKeys(process.env, []);
      const command = observed(await workspace.run({ ...request, env }, isOwners ? env : undefined), {
        root: this.record.root,
        cwd: request.cwd ?? this.record.root,
        onPrivate: (path) => this.noteBlocked('private', path),
        hasTerminal: request.terminal !== undefined,
        onRefusal: (line) => this.noteBlocked('reported', line),
      });
      this.commands.set(command.id, command);
      command.exited.then(() => this.commands.delete(command.id));
      return command;
    });
  }

  async verify({ testCommand, approve, remember }: VerifyRequest, signal?: AbortSignal): Promise<Verdict> {
    const { record, around } = this;
    const command = this.testCommand(testCommand);
    if (approve !== command && !around.testApprovals.has(record.root, command)) {
      throw new Refusal('confirmation_required', `Approve this test command first: ${command}`, { data: { command } });
    }
    if (remember && approve === command) {
      await Promise.all([around.testApprovals.remember(record.root, command), this.save({ event: 'test_approved' })]);
    }
    this.#verifying++;
    try {
      const { log, ...result } = await judgeTest(await this.run({ command: ['/bin/sh', '-c', command] }), signal);
      record.verdict = {
        ...result,
        log: (await this.masking()).mask(log),
        command,
        version: (await this.changes()).version,
      };
      return record.verdict;
    } finally {
      this.#verifying--;
      await this.save();
    }
  }

  isTestApproved(given: string | undefined): boolean {
    return this.around.testApprovals.has(this.record.root, this.testCommand(given));
  }

  testCommand(given: string | undefined): string {
    const command = testCommandOf(this.record.root, given ?? this.record.testCommand);
    if (command?.includes('\0'))
      throw new Refusal('invalid_request', '.ghost-run-test is not UTF-8 text. Save it as UTF-8.');
    if (command) return command;
    throw new Refusal(
      'not_found',
      'No test command is set. Put one in GHOST_RUN_TEST, or in the file .ghost-run-test.',
    );
  }

  apply(request: ApplyRequest): Promise<ApplyOutcome> {
    return this.#inTurn(async (workspace) => {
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
    return this.#inTurn(async (workspace) => {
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
    return this.#inTurn(async (workspace) => {
      if (version) await this.#stopIf((listing) => refuseUnlessCurrent(listing, version));
      await workspace.discard();
      Object.assign(this.record, { blocked: [], verdict: undefined });
      await this.save({ event: 'discarded' });
    });
  }

  /** `version` and `undoAt` are as in `Shown`. */
  off({ keep, discard }: OffRequest, version?: string, undoAt?: number): Promise<{ kept: boolean }> {
    return this.#inTurn(async (workspace) => {
      const { record } = this;
      if (keep) {
        await workspace.stop();
        record.state = 'off';
        await this.save({ event: 'suspended' });
        return { kept: true };
      }
      if (!discard) await this.#stopIf(refuseIfChanged);
      else if (version) await this.#stopIf((listing) => refuseUnlessCurrent(listing, version));
      const undoable = workspace.journal.latest();
      if (undoable && !(discard && (!version || undoAt === undoable.at))) {
        if (discard) await workspace.discard();
        Object.assign(record, { state: 'off', ended: true, blocked: [], verdict: undefined });
        await this.save({ event: 'ended' });
        return { kept: true };
      }
      await this.#remove({ event: 'ended' });
      return { kept: false };
    });
  }

  /** Removes one that has ended. The next dry run of its folder, if given, takes over its undo. */
  remove(next?: Places): Promise<void> {
    return this.#inTurn(async (workspace) => {
      if (next && workspace.journal.latest()) renameSync(this.places.journal, next.journal);
      await this.#remove();
    });
  }

  async allow({ paths = [], ...lists }: Allowed, ends?: Ending['ends']): Promise<void> {
    const before = this.record.allowed.paths ?? [];
    const added = paths.filter((path) => !before.includes(path));
    refuseUnlessShowable(added, { ...this.record, dataDir: this.around.platform.paths.dataDir });
    const showsLess = before.some((path) => !paths.includes(path));
    if (showsLess) this.refuseToEndUnless(ends);
    const allowed = { ...lists, ...(paths.length > 0 && { paths }) };
    const isNarrower = this.record.allowed.hosts.some((host) => !allowed.hosts.includes(host));
    this.record.allowed = allowed;
    if (isNarrower) this.#workspace.cutConnections();
    await this.save({ event: 'allowed', facts: { ...allowed } });
    // A mount keeps the view that it began with.
    await this.#inTurn(async (workspace) => {
      if (showsLess || (added.length > 0 && !workspace.isBusy)) await workspace.stop();
    });
  }

  useCopy(): Promise<void> {
    return this.#inTurn(() => this.#becomeCopy({ reason: 'asked', detail: 'A copy was asked for.' }));
  }

  noteBlocked(kind: BlockedAttempt['kind'], given: string): void {
    const { blocked } = this.record;
    const target = this.#envFiles.masking.mask(this.around.secrets.mask(given)).slice(0, 300);
    const earlier = blocked.find((each) => each.kind === kind && each.target === target);
    // Files outside are found by looking, so seeing one again is no new attempt.
    if (earlier ? kind === 'write' : blocked.length >= dryRunLimits.blockedAttempts) return;
    if (earlier) Object.assign(earlier, { count: earlier.count + 1, at: Date.now() });
    else blocked.push({ kind, target, count: 1, at: Date.now() });
    this.#saving ??= setTimeout(() => this.#saveBlocked(), 250).unref();
  }

  stop(): Promise<void> {
    return this.#workspace.stop();
  }

  async close(): Promise<void> {
    await this.#inTurn((workspace) => workspace.close());
    if (this.#saving) await this.#saveBlocked();
  }

  async #remove(entry?: LedgerEvent): Promise<void> {
    const { all } = this.around.records;
    await this.#workspace.close();
    all.splice(all.indexOf(this.record), 1);
    await this.save(entry);
    await removeTree(this.places.folder);
  }

  /** The real folder has changed by now, so a failure here must not read as if it had not. */
  #saveDone(deed: string, entry: LedgerEvent): Promise<void> {
    return this.save(entry).catch((error) => {
      throw new Refusal('conflict', `${deed} was carried out, but the ledger could not record it. ${messageOf(error)}`);
    });
  }

  get #keptAt(): string {
    return this.record.confinement === 'overlay' ? this.places.upper : this.places.copy;
  }

  #saveBlocked(): Promise<void> {
    clearTimeout(this.#saving);
    this.#saving = undefined;
    return this.save().catch((error) =>
      this.around.platform.log.warn({ err: error }, 'blocked attempts were not saved'),
    );
  }

  #inTurn<T>(job: (workspace: Workspace) => Promise<T>): Promise<T> {
    return this.#workspace.inTurn(() => job(this.#workspace));
  }

  /** Checks before ending the commands, so that a refusal costs nothing, and again on what they left. */
  async #stopIf(check: (listing: Listing) => unknown): Promise<Listing> {
    if (this.#workspace.isBusy) check(await this.#workspace.list());
    await this.#workspace.stop();
    const listing = await this.#workspace.list();
    check(listing);
    this.#workspace.forgetItems();
    return listing;
  }

  async #becomeCopy(fallback: DryRun['fallback']): Promise<void> {
    if (this.record.confinement !== 'overlay') return;
    await this.#workspace.becomeCopy(() => {
      Object.assign(this.record, { confinement: 'copy', fallback });
      return this.save();
    });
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
