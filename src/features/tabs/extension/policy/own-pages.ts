import { typedHostRule } from '../../contract/sites.ts';
import { Stored } from './stored.ts';

/** The pages at which an agent could grant itself more: Sharelet's, and its own interface's. */
export class OwnPages {
  readonly ready: Promise<unknown>;
  readonly #named = new Stored<string[]>('local', 'ownHosts', []);
  readonly #consoles = new Stored<string[]>('session', 'consoles', []);
  readonly #onChange: () => Promise<void>;

  /** Call in the worker's first turn, as it adds a listener. */
  constructor(onChange: () => Promise<void>) {
    this.#onChange = onChange;
    this.ready = Promise.all([this.#named.ready, this.#consoles.ready]);
    // Each console announces itself, so those of other profiles are covered too. A page can name only itself.
    chrome.runtime.onMessageExternal.addListener((_message, { origin = '' }) => void this.addConsole(origin));
  }

  hostRules(): string[] {
    return [...this.#named.value, ...this.#consoles.value];
  }

  /** What the service names, in place of what it named before. */
  async setNamed(hosts: string[]): Promise<void> {
    await Promise.all([this.#named.set(hosts), this.#onChange()]);
  }

  /** A console as this browser reaches it, which behind a forward is not where its service listens. */
  async addConsole(address: string): Promise<void> {
    await this.ready;
    const host = typedHostRule(address);
    if (!host || this.#consoles.value.includes(host)) return;
    await Promise.all([this.#consoles.set([...this.#consoles.value, host]), this.#onChange()]);
  }
}
