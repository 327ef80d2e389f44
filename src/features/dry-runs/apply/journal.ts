import {
  closeSync,
  fstatSync,
  fsync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  statSync,
  unlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../../../platform/contract/errors.ts';
import { exists } from '../../../platform/system/exists.ts';
import { writePrivateJson } from '../../../platform/system/private-file.ts';
import { giveWay } from '../../../platform/system/slices.ts';
import { type Entry, isFolder, isSame, stampOf } from '../changes/entry.ts';
import { isInCache } from '../changes/folding.ts';
import { ancestorsOf, byPath } from '../changes/paths.ts';
import { chunksOf, type Tree } from '../changes/tree.ts';
import { copyChecked, HalfDone, type Hooks, type Source, type Step, syncEach, takeSteps } from './writer.ts';

export interface JournalStep extends Step {
  /** Where a replaced file's bytes begin among those saved. */
  offset?: number;
  /** What it replaced held an edit that the owner made since the dry run began. */
  wasEdited?: boolean;
}

export interface JournalRecord {
  at: number;
  changes: string[];
  steps: JournalStep[];
  /** By path, what the files of its databases held that it did not write. */
  beside?: Record<string, Entry | undefined>;
  /** By `.git`, where its refs pointed after the apply. */
  refs?: Record<string, string>;
}

/** The states of a record, which are the names of its file. One rename takes it from one to another. */
type State =
  /** Its apply or its undo is under way, or a crash cut that short. */
  | 'open'
  /** Its apply is whole. */
  | 'settled'
  /** Some of its steps are taken, and stay so until the owner applies the rest or undoes them. */
  | 'partial';

/** An apply's steps and all that they replace, saved before the first is taken. */
export class Journal {
  #latest: { stamp: string; record?: JournalRecord } = { stamp: '' };

  constructor(
    private readonly folder: string,
    private readonly real: Tree,
  ) {}

  isOpen(): boolean {
    return exists(this.#file('open'));
  }

  isPartial(): boolean {
    return exists(this.#file('partial'));
  }

  open(): JournalRecord | undefined {
    return read(this.#file('open'));
  }

  /** The one that an undo would take back. */
  latest(): JournalRecord | undefined {
    const file = this.#file(this.#latestState());
    const stamp = stampOf(statSync(file, { throwIfNoEntry: false }));
    if (this.#latest.stamp !== stamp) this.#latest = { stamp, record: read(file) };
    return this.#latest.record;
  }

  /** All of the steps, or none. `refsNow` is asked once they are taken. */
  async apply(
    record: JournalRecord,
    source: Source,
    { check, commit }: Hooks,
    refsNow: () => Promise<Record<string, string>>,
  ): Promise<void> {
    const earlier = [read(this.#file('settled')), read(this.#file('partial'))];
    try {
      await this.#saveReplaced(record);
      await writePrivateJson(this.#file('open'), record);
      await this.#sync();
      await takeSteps(this.real, record.steps, source, {
        check,
        commit: async () => {
          await writePrivateJson(this.#file('open'), { ...record, refs: await refsNow() });
          await commit?.();
        },
      });
    } catch (error) {
      if (!(error instanceof HalfDone)) this.#remove(this.#file('open'), this.#savedBytes(record));
      throw error;
    }
    await this.#finish(async () => {
      this.#remove(this.#file('partial'));
      renameSync(this.#file('open'), this.#file('settled'));
      await this.#sync();
      for (const each of earlier) if (each) this.#remove(this.#savedBytes(each));
    });
  }

  /** Takes these steps back from the latest record, or none. After a failure it is the latest again. */
  async undo(steps: Step[], hooks: Hooks): Promise<void> {
    const file = this.#file(this.#latestState());
    renameSync(file, this.#file('open'));
    try {
      await this.#sync();
      await this.takeBack(steps, hooks);
    } catch (error) {
      if (!(error instanceof HalfDone)) renameSync(this.#file('open'), file);
      throw error;
    }
  }

  /** Takes these steps back from the open record, or none. It can be cut short and repeated. */
  async takeBack(steps: Step[], hooks: Hooks): Promise<void> {
    const record = this.open() as JournalRecord;
    const offsets = new Map(record.steps.map(({ path, offset }) => [path, offset as number]));
    const saved = openSync(this.#savedBytes(record), 'r');
    try {
      const source: Source = ({ path, to }) => chunksOf(saved, offsets.get(path) as number, to?.bytes as number);
      await takeSteps(this.real, steps, source, hooks);
    } finally {
      closeSync(saved);
    }
    await this.#finish(async () => {
      this.#remove(this.#file('open'));
      await this.#sync();
      this.#remove(this.#savedBytes(record));
    });
  }

  /** Gives up on the open record, so that nothing but the owner's word takes another step of it. */
  async leavePartial(): Promise<void> {
    renameSync(this.#file('open'), this.#file('partial'));
    await this.#sync();
  }

  /** The way back, which leaves alone what the owner has `edited` since. */
  async stepsBack(record: JournalRecord): Promise<{ steps: Step[]; edited: string[] }> {
    const { real } = this;
    real.lookAgain();
    const steps = new Map<string, Step>();
    const edited: string[] = [];
    for (const { path, from, to } of record.steps.toReversed()) {
      const now = await real.entry(path);
      if (isSame(now, from)) continue;
      const isBetween = now ? isFolder(now) && (isFolder(from) || isFolder(to)) : isFolder(from) !== isFolder(to);
      const isHeld = isFolder(now) && !isFolder(from) && real.list(path).some((each) => !steps.has(each.path));
      const isRebuilt = isInCache(path) && [now, from].every((entry) => !entry || entry.kind === 'file');
      if ((isSame(now, to) || isBetween || isRebuilt) && !isHeld) steps.set(path, { path, from: now, to: from });
      else if (from || !isHeld) edited.push(path);
    }
    for (const { path, to } of [...steps.values()].reverse()) {
      await giveWay();
      const missing = to
        ? ancestorsOf(path).filter((above) => !real.isFolder(above) && !isFolder(steps.get(above)?.to))
        : [];
      if (missing.some((above) => real.stat(above))) {
        steps.delete(path);
        edited.push(path);
      } else for (const above of missing) steps.set(above, { path: above, to: { kind: 'folder', mode: 0o755 } });
    }
    return { steps: [...steps.values()].sort(byPath), edited };
  }

  async #saveReplaced(record: JournalRecord): Promise<void> {
    mkdirSync(this.folder, { recursive: true });
    const saved = openSync(this.#savedBytes(record), 'w', 0o600);
    try {
      for (const step of record.steps) {
        if (step.from?.kind !== 'file') continue;
        step.offset = fstatSync(saved).size;
        await copyChecked(saved, this.real.chunks(step.path), step.path, step.from);
      }
      await promisify(fsync)(saved);
    } finally {
      closeSync(saved);
    }
  }

  /** The steps are taken by now, so a failure matters only if it leaves the record open. */
  async #finish(work: () => Promise<void>): Promise<void> {
    await work().catch((error) => {
      if (this.isOpen()) throw new HalfDone(messageOf(error));
    });
  }

  #remove(...files: string[]): void {
    for (const file of files) if (exists(file)) unlinkSync(file);
  }

  #latestState(): State {
    return this.isPartial() ? 'partial' : 'settled';
  }

  #file(state: State): string {
    return join(this.folder, `${state}.json`);
  }

  #savedBytes({ at }: JournalRecord): string {
    return join(this.folder, `${at}.bytes`);
  }

  #sync(): Promise<void> {
    return syncEach([this.folder, dirname(this.folder)], async (folder) => openSync(folder, 'r'));
  }
}

function read(file: string): JournalRecord | undefined {
  return exists(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
}
