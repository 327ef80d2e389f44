import { mkdirSync } from 'node:fs';
import type { Server } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { messageOf, Refusal } from '../../platform/contract/errors.ts';
import { codeOf, exists } from '../../platform/system/exists.ts';
import { writePrivateFile } from '../../platform/system/private-file.ts';
import { removeTree } from '../../platform/system/remove-tree.ts';
import { leaveHalfDone, recoverFromCrash } from './apply/apply.ts';
import { Journal } from './apply/journal.ts';
import { Bases } from './changes/bases.ts';
import type { Item } from './changes/contents.ts';
import { CopyLayer, carryOver, makeCopy } from './changes/copy-layer.ts';
import type { Layer } from './changes/layer.ts';
import { type Listing, listChanges } from './changes/listing.ts';
import { OverlayLayer } from './changes/overlay-layer.ts';
import { OwnerEdits } from './changes/owner-edits.ts';
import { Tree } from './changes/tree.ts';
import { writesOutside } from './confine/blocked.ts';
import { launchSupervisor } from './confine/launch.ts';
import { type RunningCommand, Session } from './confine/session.ts';
import type { Variables } from './confine/tool-folders.ts';
import { Visibility } from './confine/visibility.ts';
import { missingFiles, missingRoot } from './damage.ts';
import type { Places } from './places.ts';
import type { DryRunRecord } from './records.ts';
import type { CommandRequest } from './schemas.ts';

export interface WorkspaceOptions {
  record: DryRunRecord;
  places: Places;
  dataDir: string;
  proxy: Server;
  log: Logger;
  onWritesOutside(paths: string[]): void;
  onChange(): void;
}

const WATCH_MILLISECONDS = 200;
/** How often an open review page hears of a command that is still at work. */
const ANNOUNCE_MILLISECONDS = 5000;

/** A dry run's files and its one mount. Call its methods in `inTurn`, which lets one job at them at a time. */
export class Workspace {
  readonly journal: Journal;
  readonly #options: WorkspaceOptions;
  readonly #turns = pLimit(1);
  #layer: Layer | undefined;
  #knownEdits: OwnerEdits | undefined;
  #session: Session | undefined;
  #listing: Listing | undefined;
  #isCaptured = false;
  #isClosed = false;

  constructor(options: WorkspaceOptions) {
    this.#options = options;
    this.journal = new Journal(options.places.journal, new Tree(options.record.root));
  }

  get isBusy(): boolean {
    return this.#session?.isIdle === false;
  }

  get running(): string[] {
    return this.#session?.running ?? [];
  }

  get layer(): Layer {
    const { record, places } = this.#options;
    const Kind = record.confinement === 'overlay' ? OverlayLayer : CopyLayer;
    if (this.#layer) return this.#layer;
    const [ownerEdits, bases] = [this.#ownerEdits, new Bases(places.bases)];
    try {
      this.#layer = new Kind(record.root, places, bases, ownerEdits);
      return this.#layer;
    } catch (error) {
      bases.close();
      throw error;
    }
  }

  get #ownerEdits(): OwnerEdits {
    const { record, places } = this.#options;
    this.#knownEdits ??= new OwnerEdits(record.root, places, record.createdAt);
    return this.#knownEdits;
  }

  inTurn<T>(job: (workspace: Workspace) => Promise<T>): Promise<T> {
    return this.#turns(() => {
      if (this.#isClosed) throw new Refusal('not_found', 'That dry run has ended.');
      return job(this);
    }).catch((error) => {
      if (!error?.syscall && !codeOf(error).startsWith('SQLITE_')) throw error;
      throw new Refusal('conflict', `The dry run's files could not be read or written. ${messageOf(error)}`);
    });
  }

  /** Makes what the dry run needs, or says why it cannot work. It never writes to the real folder. */
  async prepare(): Promise<void> {
    await this.#makeFiles();
    if (this.journal.isOpen()) await leaveHalfDone(this.layer, this.journal);
  }

  /** For the start of the service only. */
  async recover(): Promise<void> {
    if (!this.journal.isOpen()) return;
    await this.#makeFiles();
    await recoverFromCrash(this.layer, this.journal);
  }

  async list(): Promise<Listing> {
    await this.prepare();
    await this.#capture();
    this.#listing = await listChanges(this.layer, this.#options.record.ignore, this.#listing);
    return this.#listing;
  }

  /** A change of the latest listing. Its id names its bytes, which are checked again as they are read. */
  async item(id: string): Promise<Item> {
    const item = this.#listing?.items.get(id) ?? (await this.list()).items.get(id);
    if (item) return item;
    throw new Refusal('not_found', 'That change is not among the current ones.');
  }

  forgetItems(): void {
    if (this.#listing) this.#listing = { ...this.#listing, items: new Map() };
  }

  cutConnections(): void {
    this.#session?.cutConnections();
  }

  async run(request: CommandRequest, ownerVariables?: Variables): Promise<RunningCommand> {
    const current = this.#session;
    const canJoin = current && !current.isEnding && (request.keepWarm || !current.isIdle);
    const session = canJoin ? current : await this.#mount(ownerVariables);
    this.#isCaptured = false;
    this.forgetItems();
    const command = session.run(request);
    this.#options.onChange();
    // The caller hears of the exit only once the bases are saved, since the owner's next edit may follow at once.
    return { ...command, exited: command.exited.finally(() => this.#keepUp(session)) };
  }

  /** Ends all that runs, and unmounts. */
  async stop(): Promise<void> {
    await this.#session?.end();
  }

  /** Keeps the changes, in a copy. `commit` records that the copy is now the dry run. */
  async becomeCopy(commit: () => Promise<void>): Promise<void> {
    const { record, places } = this.#options;
    await this.stop();
    await this.prepare();
    await this.#capture();
    this.#isCaptured = false;
    await this.layer.beforeMount();
    await makeCopy(record.root, places, this.#ownerEdits);
    await carryOver(this.layer, places);
    await commit();
    this.#forgetLayer();
    await removeTree(places.upper, places.work);
  }

  async discard(): Promise<void> {
    const { places } = this.#options;
    await this.stop();
    this.#forgetLayer();
    // Bases left without their files would read as deletions, so a discard that was cut short must be finished.
    mkdirSync(places.folder, { recursive: true });
    writePrivateFile(places.discarded, '');
    const { stamps, bases, upper, work, copy, original, outside } = places;
    await removeTree(stamps, bases, `${bases}-wal`, upper, work, copy, original, outside, places.discarded);
  }

  async close(): Promise<void> {
    await this.stop();
    if (this.#session && this.#options.record.confinement === 'overlay' && this.#layer)
      await this.#capture().catch(() => {});
    await this.#knownEdits?.close();
    this.#forgetLayer();
    this.#isClosed = true;
  }

  async #makeFiles(): Promise<void> {
    const { record, places } = this.#options;
    const damage = missingRoot(record) ?? missingFiles(record, places);
    if (damage) throw new Refusal('conflict', `${damage.problem} ${damage.remedy}`);
    if (exists(places.discarded)) await this.discard();
    const isOverlay = record.confinement === 'overlay';
    for (const folder of [places.temp, ...(isOverlay ? [places.upper, places.work] : [])])
      mkdirSync(folder, { recursive: true });
    if (!isOverlay && !exists(places.stamps)) await makeCopy(record.root, places, this.#ownerEdits);
    if (!exists(places.names)) this.#ownerEdits.surveySoon();
  }

  #forgetLayer(): void {
    this.#layer?.bases.close();
    this.#layer = undefined;
    this.#listing = undefined;
    this.#isCaptured = false;
  }

  async #capture(): Promise<void> {
    if (this.#isCaptured) return;
    const wasStill = !this.isBusy;
    this.#isCaptured = (await this.layer.capture()) && wasStill;
  }

  async #mount(ownerVariables?: Variables): Promise<Session> {
    const { record, places, dataDir, proxy } = this.#options;
    await this.stop();
    await this.prepare();
    if (record.confinement === 'overlay') await this.#capture();
    this.#isCaptured = false;
    await this.layer.beforeMount();
    if (record.confinement === 'overlay') this.#ownerEdits.surveySoon();
    const session = new Session(
      record.root,
      await launchSupervisor({ ...record, places, visibility: new Visibility({ ...record, dataDir, ownerVariables }) }),
      proxy,
      this.#options.onChange,
    );
    this.#session = session;
    await session.ready;
    void this.#watch(session);
    return session;
  }

  /** An overlay keeps no originals, so they are saved while commands run, in a small share of the time. */
  async #watch(session: Session): Promise<void> {
    const { onChange } = this.#options;
    session.ended.then(() => this.#keepUp(session)).then(onChange);
    for (let [took, announcedAt] = [0, performance.now()]; ; ) {
      await sleep(Math.min(Math.max(WATCH_MILLISECONDS, took * 20), ANNOUNCE_MILLISECONDS), undefined, { ref: false });
      if (session.isEnding) return;
      const start = performance.now();
      await this.#keepUp(session);
      took = performance.now() - start;
      if (start - announcedAt < ANNOUNCE_MILLISECONDS) continue;
      announcedAt = start;
      onChange();
    }
  }

  async #keepUp({ launched }: Session): Promise<void> {
    const { record, log, onWritesOutside, onChange } = this.#options;
    await this.#turns(async () => {
      if (this.#isClosed || this.#isCaptured || !this.#layer) return;
      if (record.confinement === 'overlay') await this.#capture();
      onWritesOutside([...writesOutside(launched.thrownAway, launched.mountPoints)]);
      if (!this.isBusy) onChange();
    }).catch((error) => log.warn({ err: error }, "a dry run's bases were not saved, and will be tried again"));
  }
}
