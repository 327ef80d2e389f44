import { Refusal } from '../../../platform/contract/errors.ts';
import type { Platform } from '../../../platform/platform.ts';
import type { Setting } from '../../../platform/store/settings.ts';
import { ruleLimits } from '../contract/rules.ts';
import { listed, typedHostRule } from '../contract/sites.ts';

/** The hosts of agents' own interfaces. An agent may add to them, and only the owner takes one away. */
export class OwnHosts {
  readonly #platform: Platform;
  readonly #saved: Setting<string[]>;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#saved = platform.setting<string[]>('tabs.ownHosts', []);
  }

  list(): string[] {
    return this.#saved.get();
  }

  /** Takes a value of `HERMES_TABS_OWN_HOSTS`. */
  async add(variable: string, actor: string): Promise<void> {
    const hosts = listed(variable).map((entry) => {
      const host = typedHostRule(entry);
      if (host) return host;
      throw new Refusal('invalid_request', `HERMES_TABS_OWN_HOSTS holds "${entry}", which is not a host.`);
    });
    if (new Set([...this.list(), ...hosts]).size > ruleLimits.ownHosts) {
      throw new Refusal('too_large', `Agents can name at most ${ruleLimits.ownHosts} hosts as their own.`);
    }
    const added = [...new Set(hosts)].filter((host) => !this.list().includes(host));
    await Promise.all(added.map((host) => this.#set(host, true, actor)));
  }

  async remove(host: string): Promise<void> {
    if (!this.list().includes(host)) throw new Refusal('not_found', `${host} is not one of the agents' own hosts.`);
    await this.#set(host, false, 'owner');
  }

  async #set(host: string, isOwn: boolean, actor: string): Promise<void> {
    const { store, ledger, changes } = this.#platform;
    await store.write(() => {
      const others = this.list().filter((each) => each !== host);
      this.#saved.setInWrite(isOwn ? [...others, host] : others);
      ledger.record({ event: isOwn ? 'own-host.added' : 'own-host.removed', actor, subject: host });
    });
    changes.emit('tabs');
  }
}
