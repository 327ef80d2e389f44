import type { Asker } from './approvals.ts';

export interface FromAgent {
  agent: Asker;
}

export interface TabInfo {
  tabId: number;
  owner: 'user' | 'agent';
  /** Both are left out while the tab shows a site that may not be read. */
  url?: string;
  title?: string;
}

/** What the extension does for agents. The service builds the tools from these. */
export interface Commands {
  list(params: FromAgent): TabInfo[];
  /** Asks the owner whether the agent should move to this browser. */
  offer(params: FromAgent): boolean;
}
