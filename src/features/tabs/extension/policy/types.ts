import type { Asker } from '../../../../platform/approvals/contract/approvals.ts';
import type { Switch } from '../../contract/rules.ts';

export type { Switch };

export interface SiteRequest {
  agent: Asker;
  /** Absent for a tab that is about to be opened. */
  tabId?: number;
  /** Of the frame that is acted in, or the page that is about to be opened. */
  url: string;
  /** The agent's own words for what it is about to do. */
  summary?: string;
  signal: AbortSignal;
}

/** The owner's rules, as the gate asks them. It asks afresh at every step, so a tightening holds at once. */
export interface Policy {
  /** Resolves once the saved settings are read. Nothing is asked before. */
  ready: Promise<void>;
  /** The master switch. */
  isEnabled(): boolean;
  isOn(name: Switch): boolean;
  /** Why nothing at this address may be read, opened or operated, in words for the agent. */
  forbids(url: string): string | undefined;
  /** Resolves if the agent may act on this site, asking the owner if need be. Otherwise throws a `Refusal`. */
  consent(request: SiteRequest): Promise<void>;
  /** Asks the owner whether the agent should move to this browser. */
  offer(agent: Asker, signal: AbortSignal): Promise<boolean>;
  /** The owner has shared this tab while it showed `url`. */
  shared(tabId: number, url: string): void;
  /** Blocks this tab's requests to forbidden hosts. Await it before a script that can send any runs on the page at `url`. */
  blockRequests(tabId: number, url: string): Promise<void>;
  /** The tab is no longer lent. */
  released(tabId: number): void;
}

/** A lent tab's top frame, over the DevTools protocol. Calls fail at once while a dialog is open. */
export interface IndicatedTab {
  readonly id: number;
  /** Runs an expression in the top document, in a world that the page cannot see. */
  evaluate(expression: string): Promise<unknown>;
}

/** The tag of the indicator's element, which page reads leave out. */
export const indicatorTag = 'sharelet-indicator';

/** The function by which code in that world ends the loan: `shareletStop('')`. */
export const stopBinding = 'shareletStop';

/** Shows the owner that an agent is at work in a tab. */
export interface Indicator {
  /** Called at the start of each command and after it loads a page, and not waited for. */
  show(tab: IndicatedTab, agent: Asker, summary: string | undefined): void;
  /** Keeps it out of sight and out of the pointer's way during `work`. */
  aside<T>(tab: IndicatedTab, work: () => Promise<T>): Promise<T>;
  /** Called before the debugger leaves the tab. */
  remove(tab: IndicatedTab): Promise<void>;
}
