import { Refusal } from '../../platform/contract/errors.ts';
import type { Platform } from '../../platform/platform.ts';
import { createProxy } from '../../platform/sandbox/proxy.ts';
import type { Vault } from '../../platform/vault/types.ts';
import { detailOf, previewOf } from './changes/contents.ts';
import { observed } from './confine/blocked.ts';
import { withoutKeys } from './confine/environment.ts';
import type { RunningCommand } from './confine/session.ts';
import { refuseUnlessShowable } from './confine/visibility.ts';
import type { ChangeDetail, ChangeList, Preview } from './contract/changes.ts';
import { type Allowed, type BlockedAttempt, type DryRun, dryRunLimits } from './contract/dry-runs.ts';
import { Decisions } from './decisions.ts';
import { EnvFiles } from './env-files.ts';
import { type DryRunMasking, dryRunMasking } from './masking.ts';
import type { Places } from './places.ts';
import type { DryRunRecord, LedgerEvent, Records } from './records.ts';
import type { CommandRequest, Ends } from './schemas.ts';
import { type TestApprovals, Verifier } from './verify.ts';
import { Workspace } from './workspace.ts';

export interface Dependencies {
  platform: Platform;
  records: Records;
  testApprovals: TestApprovals;
  secrets: Vault;
}

const LINE_CHARACTERS = 200;

/** One dry run: its commands, what they changed and what they may reach. Who may do it is for the callers to decide. */
export class OpenDryRun {
  readonly commands = new Map<string, RunningCommand>();
  readonly decisions: Decisions;
  readonly verifier: Verifier;
  readonly #workspace: Workspace;
  readonly #envFiles: EnvFiles;
  #saving: NodeJS.Timeout | undefined;

  constructor(
    readonly record: DryRunRecord,
    private readonly places: Places,
    private readonly dependencies: Dependencies,
  ) {
    const { paths, log, changes } = dependencies.platform;
    this.#envFiles = new EnvFiles(dependencies.secrets.envMasking(record.root), record);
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
    this.decisions = new Decisions(record, dependencies.records, places, this.#workspace);
    this.verifier = new Verifier(this, dependencies.testApprovals);
  }

  view(): DryRun {
    const { hasOverlays, testCommand, ignore, hide, ...shown } = this.record;
    const { journal } = this.#workspace;
    const applied = journal.latest();
    return {
      ...shown,
      keptAt: this.#keptAt,
      busy: this.#workspace.isBusy,
      running: this.#workspace.isBusy ? this.running() : undefined,
      verify: this.verifier.status(),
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
    return dryRunMasking(this.dependencies.secrets, this.#envFiles.masking);
  }

  /** The command lines of all that is running, as the owner is shown them. */
  running(): string[] {
    // Cut between words, since half of a secret would not be masked.
    const shortened = (line: string): string =>
      line.length > LINE_CHARACTERS ? line.slice(0, LINE_CHARACTERS).replace(/\S*$/, '…') : line;
    return [...new Set(this.#workspace.running.map((line) => shortened(this.dependencies.secrets.mask(line))))];
  }

  /** Nothing is ended that the owner was not asked about. */
  refuseToEndUnless(agreed: Ends): void {
    const running = this.running();
    if (agreed === true || running.every((line) => agreed?.includes(line))) return;
    const message = `Nothing was done, as it would end what is running in the dry run: ${running.join('; ')}`;
    throw new Refusal('confirmation_required', message, { data: { running } });
  }

  save(entry?: LedgerEvent): Promise<void> {
    return this.dependencies.records.save(this.record, entry);
  }

  prepare(): Promise<void> {
    return this.#workspace.inTurn((workspace) => workspace.prepare());
  }

  recover(): Promise<void> {
    return this.#workspace.inTurn((workspace) => workspace.recover());
  }

  async changes(): Promise<ChangeList> {
    const { version, changes } = await this.#workspace.inTurn((workspace) => workspace.list());
    return { version, changes };
  }

  async detail(id: string): Promise<ChangeDetail> {
    const detail = await this.#workspace.inTurn(async (workspace) =>
      detailOf(workspace.layer, await workspace.item(id)),
    );
    this.#envFiles.noteRemoved(detail);
    return detail;
  }

  preview(id: string, side: 'before' | 'after'): Promise<Preview> {
    return this.#workspace.inTurn(async (workspace) => previewOf(workspace.layer, await workspace.item(id), side));
  }

  /**
   * `env` is the caller's. Without one, the service's serves, and then no key is passed on.
   * Only the owner's can bring more toolchains into view.
   */
  run(request: CommandRequest, isOwners = false): Promise<RunningCommand> {
    return this.#workspace.inTurn(async (workspace) => {
      this.dependencies.platform.pause.refuseIfOn();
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

  /** Replaces all that is allowed. Taking back a path ends the commands that can see it. */
  async allow({ paths = [], ...lists }: Allowed, ends?: Ends): Promise<DryRun> {
    const before = this.record.allowed.paths ?? [];
    const added = paths.filter((path) => !before.includes(path));
    refuseUnlessShowable(added, { ...this.record, dataDir: this.dependencies.platform.paths.dataDir });
    const showsLess = before.some((path) => !paths.includes(path));
    if (showsLess) this.refuseToEndUnless(ends);
    const allowed = { ...lists, ...(paths.length > 0 && { paths }) };
    const isNarrower = this.record.allowed.hosts.some((host) => !allowed.hosts.includes(host));
    this.record.allowed = allowed;
    if (isNarrower) this.#workspace.cutConnections();
    await this.save({ event: 'allowed', facts: { ...allowed } });
    // A mount keeps the view that it began with.
    await this.#workspace.inTurn(async (workspace) => {
      if (showsLess || (added.length > 0 && !workspace.isBusy)) await workspace.stop();
    });
    return this.view();
  }

  /** Turns an overlay into a copy with the same changes. */
  useCopy(): Promise<void> {
    return this.#workspace.inTurn(async (workspace) => {
      if (this.record.confinement !== 'overlay') return;
      await workspace.becomeCopy(() => {
        this.record.confinement = 'copy';
        this.record.fallback = { reason: 'asked', detail: 'A copy was asked for.' };
        return this.save();
      });
    });
  }

  noteBlocked(kind: BlockedAttempt['kind'], given: string): void {
    const { blocked } = this.record;
    const target = this.#envFiles.masking.mask(this.dependencies.secrets.mask(given)).slice(0, 300);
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
    await this.#workspace.inTurn((workspace) => workspace.close());
    if (this.#saving) await this.#saveBlocked();
  }

  get #keptAt(): string {
    return this.record.confinement === 'overlay' ? this.places.upper : this.places.copy;
  }

  #saveBlocked(): Promise<void> {
    clearTimeout(this.#saving);
    this.#saving = undefined;
    return this.save().catch((error) =>
      this.dependencies.platform.log.warn({ err: error }, 'blocked attempts were not saved'),
    );
  }
}
