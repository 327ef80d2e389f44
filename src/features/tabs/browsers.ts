import { randomInt } from 'node:crypto';
import { Refusal } from '../../platform/contract/errors.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Setting } from '../../platform/store/settings.ts';
import { ExpiringMap } from '../../platform/system/expiring-map.ts';
import { newId } from '../../platform/system/keys.ts';
import { type PairedBrowser, type Pairing, plainCode, tabLimits } from './contract/tabs.ts';

/** Without the letters and digits that are mistaken for each other. */
const CODE_SIGNS = '23456789ABCDEFGHJKLMNPQRSTUVWXYZ';

interface Saved {
  paired: PairedBrowser[];
  chosen?: string;
  /** The browser that each agent has picked for itself. */
  picks: Record<string, string>;
}

/** The paired browsers. A key is a signature of the id, so the database alone gives none away. */
export class Browsers {
  readonly #platform: Platform;
  readonly #saved: Setting<Saved>;
  /** Holds one code at most. */
  readonly #pairing = new ExpiringMap<string>(tabLimits.pairingSeconds);

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#saved = platform.setting<Saved>('tabs.browsers', { paired: [], picks: {} });
  }

  list(): PairedBrowser[] {
    return this.#saved.get().paired;
  }

  get(id: string): PairedBrowser {
    const browser = this.list().find((each) => each.id === id);
    if (!browser) throw new Refusal('not_found', `No browser with the id ${id} is paired.`);
    return browser;
  }

  /** The browser that this agent works in or, with no agent, the owner's choice. */
  chosen(agentId = ''): string | undefined {
    const { picks, chosen } = this.#saved.get();
    return picks[agentId] ?? chosen;
  }

  startPairing(): Omit<Pairing, 'address'> {
    if (this.list().length >= tabLimits.browsers) {
      throw new Refusal('busy', `${tabLimits.browsers} browsers are paired already. Remove one first.`);
    }
    const group = (): string => Array.from({ length: 5 }, () => CODE_SIGNS[randomInt(CODE_SIGNS.length)]).join('');
    const code = Array.from({ length: 4 }, group).join('-');
    return { code, expiresAt: this.#pairing.set('code', plainCode(code)) };
  }

  /** What this browser must prove that it holds: its key or, with no id, the pairing code. */
  secretOf(id: string | undefined): string | undefined {
    if (id !== undefined) {
      return this.list().some((each) => each.id === id) ? this.#platform.sign('browser-key', id) : undefined;
    }
    return this.#pairing.get('code');
  }

  /** Spends the pairing code. */
  async pair(name: string, platform: string): Promise<string> {
    this.#pairing.take('code');
    const browser = { id: newId(), name, platform, pairedAt: Date.now() };
    const { paired, chosen = browser.id, picks } = this.#saved.get();
    await this.#change('browser.paired', browser, { paired: [...paired, browser], chosen, picks });
    return browser.id;
  }

  remove(id: string): Promise<void> {
    const saved = this.#saved.get();
    const paired = saved.paired.filter((each) => each.id !== id);
    const lone = paired.length === 1 ? paired[0]?.id : undefined;
    return this.#change('browser.removed', this.get(id), {
      paired,
      chosen: saved.chosen === id ? lone : saved.chosen,
      picks: Object.fromEntries(Object.entries(saved.picks).filter(([, picked]) => picked !== id)),
    });
  }

  /** The owner's choice moves every agent. */
  choose(id: string): Promise<void> {
    return this.#change('browser.chosen', this.get(id), { paired: this.list(), chosen: id, picks: {} });
  }

  pick(agentId: string, id: string): Promise<void> {
    const saved = this.#saved.get();
    return this.#saved.set({ ...saved, picks: { ...saved.picks, [agentId]: this.get(id).id } });
  }

  async #change(event: string, { name }: PairedBrowser, next: Saved): Promise<void> {
    const { store, ledger, changes } = this.#platform;
    // Writes of one turn share a commit.
    await Promise.all([
      this.#saved.set(next),
      store.write(() => ledger.record({ event, actor: 'owner', subject: name })),
    ]);
    changes.emit('tabs');
    changes.emit('agent-tools');
  }
}
