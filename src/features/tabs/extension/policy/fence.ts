import pLimit from 'p-limit';
import { spellingsOf } from '../../contract/sites.ts';
import { Kept } from './kept.ts';

type Condition = chrome.declarativeNetRequest.RuleCondition;

/**
 * Keeps the requests of an agent's scripts away from the hosts that it may not reach. A script can outlast its call,
 * so the whole tab stays fenced until its loan ends.
 */
export class Fence {
  readonly ready: Promise<void>;
  readonly #fenced = new Kept<{ tabId: number; hostname: string }[]>('session', 'fenced', []);
  readonly #hostRules: () => string[];
  readonly #inTurn = pLimit(1);

  constructor(hostRules: () => string[]) {
    this.#hostRules = hostRules;
    this.ready = this.#fenced.ready;
  }

  async raise(tabId: number, address: string): Promise<void> {
    const hostname = new URL(new URL(address).origin).hostname;
    const others = this.#fenced.value.filter((each) => each.tabId !== tabId || each.hostname !== hostname);
    await Promise.all([this.#fenced.set([...others, { tabId, hostname }]), this.#install()]);
  }

  async lower(tabId: number): Promise<void> {
    const others = this.#fenced.value.filter((each) => each.tabId !== tabId);
    if (others.length < this.#fenced.value.length) await Promise.all([this.#fenced.set(others), this.#install()]);
  }

  /** Call when the host rules have changed. */
  async refresh(): Promise<void> {
    if (this.#fenced.value.length > 0) await this.#install();
  }

  #install(): Promise<void> {
    const { getSessionRules, updateSessionRules, ResourceType } = chrome.declarativeNetRequest;
    const resourceTypes = Object.values(ResourceType);
    return this.#inTurn(async () => {
      const conditions = this.#sources().flatMap((source) =>
        this.#targets().map((target) => ({ ...source, ...target })),
      );
      await updateSessionRules({
        removeRuleIds: (await getSessionRules()).map(({ id }) => id),
        addRules: conditions.map((condition, index) => ({
          id: index + 1,
          action: { type: 'block' },
          condition: { ...condition, resourceTypes },
        })),
      });
    });
  }

  #sources(): Condition[] {
    const fenced = this.#fenced.value;
    if (fenced.length === 0) return [];
    return [
      { tabIds: [...new Set(fenced.map(({ tabId }) => tabId))] },
      // The site's service worker may pass a request on, and belongs to no tab.
      { tabIds: [chrome.tabs.TAB_ID_NONE], initiatorDomains: fenced.map(({ hostname }) => hostname) },
    ];
  }

  #targets(): Condition[] {
    const hostsByPort = new Map<string, string[]>();
    for (const rule of this.#hostRules()) {
      const [host = '', port = ''] = rule.split(/(?=:\d+$)/);
      const hosts = hostsByPort.get(port) ?? [];
      hosts.push(...spellingsOf(host));
      hostsByPort.set(port, hosts);
    }
    return [...hostsByPort].map(([port, requestDomains]) => ({ requestDomains, urlFilter: port ? `${port}/` : '*' }));
  }
}
