import { type Loans, siteOf } from './loans.ts';

/** How long after an action a new tab still counts as its doing. */
const AFTERMATH_MILLISECONDS = 1500;
const REPORT_MILLISECONDS = 3000;

interface Action {
  /** What the owner was looking at. */
  view: Promise<[chrome.tabs.Tab[], chrome.windows.Window]>;
  opened: number[];
  onOpened?: () => void;
}

/** Lends an agent the tabs and windows that it opens through a page, and keeps them from taking the owner's focus. */
export class Popups {
  readonly #loans: Loans;
  readonly #actions = new Map<number, Action>();

  constructor(loans: Loans) {
    this.#loans = loans;
    // A tab's `openerTabId` is wrong for clicks in the background.
    chrome.webNavigation.onCreatedNavigationTarget.addListener((target) => loans.ready.then(() => this.#adopt(target)));
  }

  /** Call before an action. Call the result after it, with whether the page asked for a window, for the new tabs. */
  watch(tabId: number): (expectsOne: boolean) => Promise<number[]> {
    const action: Action = {
      view: Promise.all([chrome.tabs.query({ active: true }), chrome.windows.getLastFocused()]),
      opened: [],
    };
    this.#actions.set(tabId, action);
    return async (expectsOne) => {
      if (expectsOne && action.opened.length === 0) {
        await new Promise<void>((resolve) => {
          action.onOpened = resolve;
          setTimeout(resolve, REPORT_MILLISECONDS);
        });
      }
      setTimeout(() => this.#actions.get(tabId) === action && this.#actions.delete(tabId), AFTERMATH_MILLISECONDS);
      return action.opened;
    };
  }

  async #adopt({ sourceTabId, tabId, url }: { sourceTabId: number; tabId: number; url: string }): Promise<void> {
    const [source, action] = [this.#loans.get(sourceTabId), this.#actions.get(sourceTabId)];
    // What the owner opens from a shared tab stays the owner's.
    if (!source?.agent || (source.owner === 'user' && !action)) return;
    void this.#loans.add({ tabId, owner: 'agent', agent: source.agent, site: siteOf(url) });
    const loan = this.#loans.get(tabId);
    // A dialog that opens before the debugger has come can never be answered.
    if (loan)
      this.#loans
        .tabOf(loan)
        .ready()
        .catch(() => {});
    if (!action) return;
    await giveFocusBack(tabId, await action.view).catch(() => {});
    action.opened.push(tabId);
    action.onOpened?.();
  }
}

async function giveFocusBack(tabId: number, [activeTabs, window]: Awaited<Action['view']>): Promise<void> {
  const { active, windowId } = await chrome.tabs.get(tabId);
  const before = activeTabs.find((tab) => tab.windowId === windowId);
  if (active && before) await chrome.tabs.update(before.id as number, { active: true });
  if (windowId !== window.id && window.focused) await chrome.windows.update(window.id as number, { focused: true });
}
