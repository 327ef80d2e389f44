import { dirname } from 'node:path';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { Platform } from '../../../platform/platform.ts';
import { isFolder, realPath, statOf } from '../../../platform/sandbox/paths.ts';
import type { Setting } from '../../../platform/store/settings.ts';
import { isInside } from '../../../platform/system/is-inside.ts';
import { hashOf } from '../../../platform/system/keys.ts';
import { type AllowanceChange, type Allowances, allowanceLimits, allowanceLists } from '../contract/confinement.ts';

const NONE: Allowances = { read: [], write: [], hosts: [], hide: [], network: 'public', unconfined: false };
const widths = { none: 0, listed: 1, public: 2 };

/** What the owner has allowed each server, or kept from it. */
export class AllowanceStore {
  readonly #saved: Setting<[server: string, Allowances][]>;
  #byServer: Map<string, Allowances>;

  constructor(private readonly platform: Platform) {
    this.#saved = platform.setting('server-allowances', []);
    this.#byServer = new Map(this.#saved.get());
  }

  of(server: string): Allowances {
    return this.#byServer.get(server) ?? NONE;
  }

  /** Whether a guest's run could reach more afterwards. */
  loosens(server: string, change: AllowanceChange): boolean {
    const [before, after] = [this.of(server), changed(this.of(server), change)];
    const grows = (from: string[], to: string[]): boolean => to.some((entry) => !from.includes(entry));
    return (
      grows([...before.read, ...before.write], after.read) ||
      grows(before.write, after.write) ||
      grows(before.hosts, after.hosts) ||
      grows(after.hide, before.hide) ||
      widths[after.network] > widths[before.network] ||
      (after.unconfined && !before.unconfined)
    );
  }

  /** Throws what is wrong with a change. */
  check(server: string, change: AllowanceChange): void {
    const { read = [], write = [], hosts = [] } = change.add ?? {};
    const after = changed(this.of(server), change);
    const refuse = (message: string): never => {
      throw new Refusal('invalid_request', message);
    };
    for (const path of [...read, ...write]) {
      const real = realPath(path);
      if (isInside(realPath(this.platform.paths.dataDir), real))
        refuse(`${path} is Sharelet's own data, which no server may see.`);
      if (real === '/' || /^\/(dev|proc|sys)(\/|$)/.test(real))
        refuse(`${path} cannot be lent. To show everything, use --unconfined.`);
      if (!statOf(path) && (read.includes(path) || !isFolder(dirname(path)))) refuse(`There is no ${path}.`);
    }
    if (hosts.length > 0 && after.network === 'none')
      refuse('This server has no network. Add --network listed to let it reach these hosts.');
    for (const list of allowanceLists) {
      if (after[list].length > allowanceLimits.entries)
        refuse(`A server takes at most ${allowanceLimits.entries} entries of each kind.`);
    }
  }

  /** `actor` is the service itself only for state that it has moved to where its server would have kept it. */
  async change(server: string, change: AllowanceChange, actor = 'owner'): Promise<void> {
    const after = changed(this.of(server), change);
    if (hashOf(after) === hashOf(this.of(server))) return;
    const event = this.loosens(server, change) ? 'server.allowed' : 'server.restricted';
    await this.#save(server, after, () =>
      this.platform.ledger.record({ event, actor, subject: server, facts: { change: JSON.stringify(change) } }),
    );
  }

  async forget(server: string): Promise<void> {
    if (this.#byServer.has(server)) await this.#save(server, undefined, () => {});
  }

  async #save(server: string, allowances: Allowances | undefined, record: () => void): Promise<void> {
    try {
      await this.platform.store.write(() => {
        if (allowances) this.#byServer.set(server, allowances);
        else this.#byServer.delete(server);
        this.#saved.setInWrite([...this.#byServer]);
        record();
      });
    } catch (error) {
      this.#byServer = new Map(this.#saved.get());
      throw error;
    }
  }
}

/** A path stands in one list only: the one that it was last added to. */
function changed(before: Allowances, { add = {}, remove = {}, network, unconfined }: AllowanceChange): Allowances {
  const after = { ...before, network: network ?? before.network, unconfined: unconfined ?? before.unconfined };
  const moved = Object.values(add).flat();
  for (const list of allowanceLists) {
    const kept = before[list].filter((entry) => !remove[list]?.includes(entry) && !moved.includes(entry));
    after[list] = [...new Set([...kept, ...(add[list] ?? [])])].sort();
  }
  return after;
}
