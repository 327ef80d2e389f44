import type { Asker } from '../../../platform/approvals/contract/approvals.ts';

/** Follows from the public key in the extension's manifest, so it is the same wherever the folder is. */
export const extensionOrigin = 'chrome-extension://cobbcnjimddcklhdaijgdlclnckljffo';

/** Bounds on lent tabs. `docs/tabs.md` lists them for users. */
export const tabLimits = {
  browsers: 20,
  pairingSeconds: 10 * 60,
  /** Under the 60 s after which MCP clients give up. */
  callSeconds: 58,
  /** How long a call waits for its browser to come back. */
  reconnectSeconds: 8,
  commandSeconds: 20,
  loadSeconds: 15,
  waitSeconds: 50,
  readCharacters: 50_000,
  maxReadCharacters: 800_000,
  pageCharacters: 20_000_000,
  tabsPerAgent: 50,
  logEntries: 1000,
  uploadBytes: 10 * 1024 * 1024,
  screenshots: 30,
  gifFrames: 60,
  batchSteps: 50,
} as const;

export interface TabLoan {
  tabId: number;
  owner: 'user' | 'agent';
  /** A shared tab belongs to the first agent that uses it. */
  agent?: Asker;
  /** The host that it showed when it was last used. */
  site: string;
}

export interface LoanEvent {
  event: 'tab.shared' | 'tab.opened' | 'tab.taken' | 'tab.ended';
  loan: TabLoan;
}

export interface PairedBrowser {
  id: string;
  name: string;
  platform: string;
  pairedAt: number;
}

export interface BrowserStatus extends PairedBrowser {
  /** Absent while it is away. */
  connectedAt?: number;
  /** Agents work in this one, unless they pick another. */
  chosen: boolean;
}

export interface TabsStatus {
  /** The folder to load as an unpacked extension. */
  extensionFolder: string;
  address: string;
  browsers: BrowserStatus[];
  uploadFolders: string[];
}

/** A code pairs one browser, and a new code ends the one before. */
export interface Pairing {
  address: string;
  code: string;
  expiresAt: number;
}

/** A code as it is compared, however it was typed or pasted. */
export function plainCode(code: string): string {
  return code
    .normalize('NFKC')
    .toUpperCase()
    .replace(/[^0-9A-Z]/g, '');
}
