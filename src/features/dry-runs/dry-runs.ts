import { mkdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import pLimit from 'p-limit';
import type { Asker } from '../../platform/approvals/contract/approvals.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { hiddenPaths, isHidden, resolved } from '../../platform/sandbox/hidden.ts';
import { foldersUpFrom } from '../../platform/sandbox/paths.ts';
import { isDataFolder } from '../../platform/sandbox/personal.ts';
import { isInside } from '../../platform/system/is-inside.ts';
import { newId } from '../../platform/system/keys.ts';
import { removeTree } from '../../platform/system/remove-tree.ts';
import { chooseConfinement } from './confine/probe.ts';
import { dryRunLimits } from './contract/dry-runs.ts';
import { type Dependencies, OpenDryRun } from './dry-run.ts';
import { type Places, placesOf } from './places.ts';
import type { DryRunRecord } from './records.ts';
import type { StartRequest } from './schemas.ts';
import { openTestApprovals } from './verify.ts';

/** Every dry run, and how one begins. */
export class DryRuns {
  readonly #dependencies: Dependencies;
  readonly #open = new WeakMap<DryRunRecord, OpenDryRun>();
  readonly #starts = pLimit(1);

  constructor(dependencies: Omit<Dependencies, 'testApprovals'>) {
    this.#dependencies = { ...dependencies, testApprovals: openTestApprovals(dependencies.platform) };
    dependencies.platform.changes.on(
      'pause',
      () => dependencies.platform.pause.isOn() && this.all().map((run) => run.stop()),
    );
  }

  /** With `agent`, those that it or the owner began. */
  all(agent?: Asker): OpenDryRun[] {
    const records = this.#dependencies.records.all.filter(
      (each) => !agent || !each.agent || each.agent.id === agent.id,
    );
    return records.map((record) => this.#opened(record));
  }

  get(id: string, agent?: Asker): OpenDryRun {
    const run = this.all(agent).find(({ record }) => record.id === id);
    if (run) return run;
    throw new Refusal('not_found', 'There is no such dry run.');
  }

  /** Switches on the one of this folder and scope, or makes it. `unconfined` must be the owner's word. */
  start(request: StartRequest, agent?: Asker): Promise<OpenDryRun> {
    return this.#starts(async () => {
      const root = this.rootFor(request);
      const earlier = this.all(agent).find(({ record }) => record.root === root && record.scope === request.scope);
      // One that has ended passes on its undo, and nothing that it was allowed.
      const found = earlier?.record.ended ? undefined : earlier;
      const run = found ?? (await this.#create({ ...request, root }, agent));
      if (!found && earlier && this.all().includes(earlier))
        await earlier.decisions.remove(this.#placesOf(run.record.id));
      const { record } = run;
      const wasOn = found?.record.state === 'on';
      const hidden = hiddenPaths(this.#dependencies.platform.paths.dataDir, record.hide);
      const hidesMore = resolved(request.hide ?? []).some((path) => !isHidden(path, hidden));
      const becomesCopy = request.copy && record.confinement === 'overlay';
      if (!agent && (hidesMore || becomesCopy)) run.refuseToEndUnless(request.ends);
      record.state = 'on';
      record.hide = [...new Set([...record.hide, ...(request.hide ?? [])])];
      // How the owner's own dry run is reviewed is not for an agent to change.
      if (!agent || record.agent) {
        record.testCommand = request.testCommand ?? record.testCommand;
        record.ignore = request.ignore ?? record.ignore;
      }
      await run.save(
        wasOn ? undefined : { event: 'started', actor: agent?.name, facts: { confinement: record.confinement } },
      );
      // A mount that is up would go on showing those paths, also to commands that join it later.
      if (hidesMore) await run.stop();
      if (request.copy) await run.useCopy();
      return run;
    });
  }

  /** The folder's real path, if it can have a dry run. */
  rootFor({ root: given, hide = [] }: StartRequest): string {
    if (process.platform === 'win32')
      throw new Refusal('invalid_request', 'Dry runs need Linux or macOS. On Windows, use WSL.');
    if (!isAbsolute(given) || !statSync(given, { throwIfNoEntry: false })?.isDirectory()) {
      throw new Refusal('invalid_request', `${given} is not the absolute path of a folder.`);
    }
    const root = realpathSync.native(given);
    const { dataDir } = this.#dependencies.platform.paths;
    const own = resolved(hide).find((path) => isInside(root, path));
    if (own) throw new Refusal('invalid_request', `${own} cannot be hidden: a dry run sees all of its own folder.`);
    const hidden = hiddenPaths(dataDir, hide);
    const held = resolved([homedir(), dataDir]).find((path) => isInside(root, path));
    if (held)
      throw new Refusal(
        'invalid_request',
        `${root} holds ${held}, which a dry run must not see whole. Choose a project's folder.`,
      );
    if (isHidden(root, hidden) || foldersUpFrom(root).some(isDataFolder))
      throw new Refusal('invalid_request', `${root} lies in a folder that is hidden from dry runs.`);
    return root;
  }

  /** Takes back what a crash cut short, before anyone works on a half-changed folder. */
  async recover(): Promise<void> {
    for (const run of this.all()) {
      await run
        .recover()
        .catch((error) => this.#dependencies.platform.log.error({ err: error }, 'a dry run could not be recovered'));
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.all().map((run) => run.close()));
  }

  async #create({ root, scope, copy = false, unconfined }: StartRequest, agent?: Asker): Promise<OpenDryRun> {
    const { all } = this.#dependencies.records;
    const oldestEnded = all.find(({ ended }) => ended);
    if (oldestEnded && all.length >= dryRunLimits.dryRuns) await this.#opened(oldestEnded).decisions.remove();
    if (all.length >= dryRunLimits.dryRuns) {
      throw new Refusal('busy', `There are ${dryRunLimits.dryRuns} dry runs already. Switch one off first.`);
    }
    const id = newId();
    const { folder } = this.#placesOf(id);
    try {
      const choice = await chooseConfinement(root, join(folder, 'probe'), copy);
      if (choice.confinement === 'unconfined' && !unconfined) {
        const choices = 'Or accept a copy with no confinement: sharelet ghost on --unconfined';
        throw new Refusal('confirmation_required', `${choice.fallback?.detail} ${choices}`, {
          data: { unconfined: true },
        });
      }
      mkdirSync(folder, { recursive: true });
      const record: DryRunRecord = {
        ...{ id, root, scope, ...choice, state: 'on', createdAt: Date.now() },
        ...{
          agent: agent && { id: agent.id, name: agent.name },
          allowed: { hosts: [], keys: [] },
          blocked: [],
          ignore: [],
          hide: [],
        },
      };
      const run = this.#opened(record);
      await run.prepare();
      all.push(record);
      return run;
    } catch (error) {
      await removeTree(folder);
      throw error;
    }
  }

  #opened(record: DryRunRecord): OpenDryRun {
    const run = this.#open.get(record) ?? new OpenDryRun(record, this.#placesOf(record.id), this.#dependencies);
    this.#open.set(record, run);
    return run;
  }

  #placesOf(id: string): Places {
    return placesOf(this.#dependencies.platform.paths, id);
  }
}
