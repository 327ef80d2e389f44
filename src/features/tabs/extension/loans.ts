import pLimit, { type LimitFunction } from 'p-limit';
import type { Asker } from '../../../platform/approvals/contract/approvals.ts';
import type { LoanEvent, TabLoan } from '../contract/tabs.ts';
import type { Indicator, Policy } from './policy/types.ts';
import { lostTab } from './tab/debuggee.ts';
import { Tab } from './tab/tab.ts';
import type { Numbering } from './tab/worlds.ts';

const GROUP_TITLE = 'Sharelet';

export type Loan = TabLoan & Numbering;

/**
 * The tabs that agents may reach. They are kept in `chrome.storage.session`, which outlives the worker and ends with
 * the browser, as tab ids do.
 */
export class Loans {
  readonly ready: Promise<void>;
  readonly #policy: Policy;
  readonly #indicator: Indicator;
  readonly #announce: (event?: LoanEvent) => void;
  readonly #loans = new Map<number, Loan>();
  readonly #tabs = new Map<number, Tab>();
  readonly #turns = new WeakMap<Loan, LimitFunction>();
  readonly #grouping = pLimit(1);

  constructor(policy: Policy, indicator: Indicator, announce: (event?: LoanEvent) => void) {
    this.#policy = policy;
    this.#indicator = indicator;
    this.#announce = announce;
    this.ready = this.#load();
    chrome.tabs.onRemoved.addListener((tabId) => this.ready.then(() => this.release(tabId)));
    chrome.debugger.onEvent.addListener(({ tabId = -1, sessionId }, name, params) =>
      this.#tabs.get(tabId)?.debuggee.receive(name, params, sessionId),
    );
    chrome.debugger.onDetach.addListener(({ tabId = -1 }, reason) => {
      this.#tabs.get(tabId)?.debuggee.interrupt(lostTab());
      this.#tabs.delete(tabId);
      if (reason === 'canceled_by_user') void this.ready.then(() => this.release(tabId));
    });
  }

  list(): Loan[] {
    return [...this.#loans.values()];
  }

  get(tabId: number): Loan | undefined {
    return this.#loans.get(tabId);
  }

  /** The agent's own, and the shared ones that no agent has used yet. */
  within(agent: Asker): Loan[] {
    return this.list().filter((loan) => !loan.agent || loan.agent.id === agent.id);
  }

  /** The owner shares a tab. */
  async share(tabId: number): Promise<void> {
    const { url = '' } = await chrome.tabs.get(tabId);
    this.#policy.shared(tabId, url);
    await this.add({ tabId, owner: 'user', site: siteOf(url) });
  }

  add(lent: TabLoan): Promise<void> {
    this.#loans.set(lent.tabId, { ...lent, worldName: `sharelet-${crypto.randomUUID()}`, refsUsed: 0 });
    this.#save({ event: lent.owner === 'user' ? 'tab.shared' : 'tab.opened', loan: lent });
    // Popup windows have no groups, and a tab may close at once.
    return this.#grouping(() => this.#group(lent.tabId)).catch(() => {});
  }

  claim(loan: Loan, { id, name }: Asker): void {
    if (loan.agent) return;
    loan.agent = { id, name };
    this.#save({ event: 'tab.taken', loan });
  }

  moved(loan: Loan, url: string): void {
    if (loan.site === siteOf(url)) return;
    loan.site = siteOf(url);
    this.#save();
  }

  async release(tabId: number): Promise<void> {
    const [loan, tab] = [this.#loans.get(tabId), this.#tabs.get(tabId)];
    if (!loan) return;
    this.#loans.delete(tabId);
    this.#policy.released(tabId);
    this.#save({ event: 'tab.ended', loan });
    await tab?.debuggee.within(1, this.#indicator.remove(tab)).catch(() => {});
    this.#tabs.delete(tabId);
    tab?.debuggee.interrupt(lostTab());
    await Promise.allSettled([chrome.debugger.detach({ tabId }), this.#ungroup(tabId)]);
  }

  /** Its `ready` attaches the debugger. */
  tabOf(loan: Loan): Tab {
    const { tabId } = loan;
    const tab =
      this.#tabs.get(tabId) ?? new Tab(tabId, loan, { numbered: () => this.#store(), stop: () => this.release(tabId) });
    this.#tabs.set(tabId, tab);
    return tab;
  }

  /** Commands in one tab take turns. Those in different tabs do not wait for each other. */
  inTurn<T>(loan: Loan, work: () => Promise<T>): Promise<T> {
    const turn = this.#turns.get(loan) ?? pLimit(1);
    this.#turns.set(loan, turn);
    return turn(work);
  }

  async #load(): Promise<void> {
    const { loans = [] } = await chrome.storage.session.get<{ loans?: Loan[] }>('loans');
    for (const loan of loans) this.#loans.set(loan.tabId, loan);
    await this.#policy.ready;
  }

  #save(event?: LoanEvent): void {
    this.#store();
    this.#announce(event);
  }

  #store(): void {
    void chrome.storage.session.set({ loans: this.list() });
  }

  /** The group only shows what is lent. Being in it lends nothing. */
  async #group(tabId: number): Promise<void> {
    const { windowId, groupId, pinned } = await chrome.tabs.get(tabId);
    if (groupId !== -1 || pinned) return;
    const [ours] = await chrome.tabGroups.query({ windowId, title: GROUP_TITLE });
    const joined = await chrome.tabs.group({
      tabIds: tabId,
      ...(ours ? { groupId: ours.id } : { createProperties: { windowId } }),
    });
    if (!ours) await chrome.tabGroups.update(joined, { title: GROUP_TITLE, color: 'blue' });
  }

  async #ungroup(tabId: number): Promise<void> {
    const { title } = await chrome.tabGroups.get((await chrome.tabs.get(tabId)).groupId);
    if (title === GROUP_TITLE) await chrome.tabs.ungroup(tabId);
  }
}

/** How a loan's page is named to the owner: by its host alone. */
export function siteOf(url: string): string {
  return URL.parse(url)?.host || 'about:blank';
}
