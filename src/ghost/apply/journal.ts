import {
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { writePrivateFile } from '../../core/private-file.ts';
import { isFolder, isSame, stampOf } from '../changes/entry.ts';
import { ancestorsOf, byPath } from '../changes/paths.ts';
import { chunksOf, type Tree } from '../changes/tree.ts';
import { copyChecked, removeStaged, type Source, type Step, syncEach, takeSteps } from './writer.ts';

export interface JournalRecord {
  at: number;
  changes: string[];
  /** `offset` is where a replaced file's bytes begin among those saved. */
  steps: (Step & { offset?: number })[];
  /** By `.git`, where its refs pointed after the apply. */
  refs?: Record<string, string>;
}

/**
 * An apply's steps and all that they replace, saved before the first is taken. A record named `open`
 * is to be taken back, whether an apply was cut short or an undo was. One rename opens or settles it.
 */
export class Journal {
  readonly #open: string;
  readonly #settled: string;
  #latest: { stamp: string; record?: JournalRecord } = { stamp: '' };

  constructor(
    private readonly folder: string,
    private readonly real: Tree,
  ) {
    this.#open = join(folder, 'open.json');
    this.#settled = join(folder, 'settled.json');
  }

  isOpen(): boolean {
    return existsSync(this.#open);
  }

  latest(): JournalRecord | undefined {
    const stamp = stampOf(statSync(this.#settled, { throwIfNoEntry: false }));
    if (this.#latest.stamp !== stamp) this.#latest = { stamp, record: read(this.#settled) };
    return this.#latest.record;
  }

  /** All of the steps, or none. */
  async apply(
    steps: Step[],
    changes: string[],
    source: Source,
    refsNow: () => Promise<Record<string, string>>,
  ): Promise<void> {
    const record: JournalRecord = { at: Date.now(), changes, steps };
    const earlier = this.latest();
    mkdirSync(this.folder, { recursive: true });
    const saved = openSync(this.#savedBytes(record), 'w', 0o600);
    try {
      for (const step of record.steps) {
        if (step.from?.kind !== 'file') continue;
        step.offset = fstatSync(saved).size;
        await copyChecked(this.real, saved, this.real.chunks(step.path), step.path, step.from);
      }
      fsyncSync(saved);
      writePrivateFile(this.#open, JSON.stringify(record));
      await this.#sync();
      await takeSteps(this.real, steps, source);
      writePrivateFile(this.#open, JSON.stringify({ ...record, refs: await refsNow() }));
      renameSync(this.#open, this.#settled);
    } catch (error) {
      await this.takeBack();
      rmSync(this.#savedBytes(record), { force: true });
      throw error;
    } finally {
      closeSync(saved);
    }
    await this.#sync();
    if (earlier) rmSync(this.#savedBytes(earlier), { force: true });
  }

  /** Marks the latest apply to be taken back. */
  async reopen(): Promise<void> {
    renameSync(this.#settled, this.#open);
    await this.#sync();
  }

  /** Restores what an open record replaced, then calls `afterwards`. It can be cut short and repeated. */
  async takeBack(afterwards?: (record: JournalRecord) => Promise<void>): Promise<void> {
    const record = read(this.#open);
    if (!record) return;
    removeStaged(this.real, record.steps);
    const offsets = new Map(record.steps.map(({ path, offset }) => [path, offset as number]));
    const saved = openSync(this.#savedBytes(record), 'r');
    try {
      const { steps } = await this.stepsBack(record);
      await takeSteps(this.real, steps, ({ path, to }) =>
        chunksOf(saved, offsets.get(path) as number, to?.bytes as number),
      );
    } finally {
      closeSync(saved);
    }
    await afterwards?.(record);
    rmSync(this.#open);
    await this.#sync();
    rmSync(this.#savedBytes(record));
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
      if ((isSame(now, to) || isBetween) && !isHeld) steps.set(path, { path, from: now, to: from });
      else if (from || !isHeld) edited.push(path);
    }
    for (const { path, to } of [...steps.values()].reverse()) {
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

  #savedBytes({ at }: JournalRecord): string {
    return join(this.folder, `${at}.bytes`);
  }

  #sync(): Promise<void> {
    return syncEach([this.folder, dirname(this.folder)], async (folder) => openSync(folder, 'r'));
  }
}

function read(file: string): JournalRecord | undefined {
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
}
