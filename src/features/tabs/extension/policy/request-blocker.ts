import pLimit from 'p-limit';
import { spellingsOf } from '../../contract/sites.ts';
import { Stored } from './stored.ts';

type Condition = chrome.declarativeNetRequest.RuleCondition;

/**
 * Keeps the requests of an agent's scripts away from the hosts that it may not reach. A script can outlast its call,
 * so the whole tab stays covered until its loan ends.
 */
export class RequestBlocker {
  readonly ready: Promise<void>;
  readonly #tabs = new Stored<{ tabId: number; hostname: string }[]>('session', 'fenced', []);
  readonly #hostRules: () => string[];
  readonly #inTurn = pLimit(1);

  constructor(hostRules: () => string[]) {
    this.#hostRules = hostRules;
    this.ready = this.#tabs.ready;
  }

  async add(tabId: number, address: string): Promise<void> {
    const hostname = new URL(new URL(address).origin).hostname;
    const others = this.#tabs.value.filter((each) => each.tabId !== tabId || each.hostname !== hostname);
    await Promise.all([this.#tabs.set([...others, { tabId, hostname }]), this.#install()]);
  }

  async remove(tabId: number): Promise<void> {
    const others = this.#tabs.value.filter((each) => each.tabId !== tabId);
    if (others.length < this.#tabs.value.length) await Promise.all([this.#tabs.set(others), this.#install()]);
  }

  /** Call when the host rules have changed. */
  async refresh(): Promise<void> {
    if (this.#tabs.value.length > 0) await this.#install();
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
    const tabs = this.#tabs.value;
    if (tabs.length === 0) return [];
    return [
      { tabIds: [...new Set(tabs.map(({ tabId }) => tabId))] },
      // The site's service worker may pass a request on, and belongs to no tab.
      { tabIds: [chrome.tabs.TAB_ID_NONE], initiatorDomains: tabs.map(({ hostname }) => hostname) },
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
