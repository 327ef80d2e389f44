import type { EventEmitter } from 'node:events';
import type { Logger } from 'pino';
import type { PublicAddress } from './address/public-address.ts';
import type { Agents } from './agents/agents.ts';
import type { AgentProcesses } from './agents/processes.ts';
import type { Approvals } from './approvals/requests.ts';
import type { Calls } from './calls/agent-tool.ts';
import type { Changes } from './changes.ts';
import type { Notice } from './contract/notices.ts';
import type { HermesProfile } from './hermes/types.ts';
import type { Ledger } from './ledger/ledger.ts';
import type { ServiceOptions } from './options.ts';
import type { Loans } from './overview/contract/overview.ts';
import type { Pause } from './overview/pause.ts';
import type { DefineSetting } from './store/settings.ts';
import type { Store } from './store/store.ts';
import type { Sign } from './system/keys.ts';
import type { Paths } from './system/paths.ts';
import type { SecretStore } from './vault/open.ts';
import type { Vault } from './vault/types.ts';

/** What every feature gets. None of it can approve, resume or let an agent in. */
export interface Basics {
  paths: Paths;
  store: Store;
  setting: DefineSetting;
  changes: Changes;
  /** Never give it a token, a key or a guest's input. */
  log: Logger;
  /** An HMAC under this data folder's own key. */
  sign: Sign;
  ledger: Pick<Ledger, 'record'>;
  /** Says that something needs the owner, or has ended, to whatever passes that on. */
  notices: EventEmitter<{ notice: [Notice] }>;
  agents: Pick<Agents, 'list' | 'isRevoked' | 'named'> & Pick<AgentProcesses, 'behind'>;
  pause: Pick<Pause, 'isOn' | 'refuseIfOn'> & { turnOn(actor: string): Promise<void> };
}

/** What a feature gets only by naming it under `uses`. */
export interface Abilities {
  approvals: Approvals;
  vault: Vault;
  /** The values of the owner's secrets, for the one feature that lends them. */
  secretStore: SecretStore;
  address: PublicAddress;
  hermes: HermesProfile;
  calls: Calls;
  passkeys: {
    needsSignature(): boolean;
    /** The link for a phone, while phone approvals are on and a key is enrolled for them. */
    phoneAddressOf(approvalId: string): string | undefined;
  };
  overview: {
    loans(): Loans[];
    /** The titles of the requests that wait for the owner, the newest first. */
    waiting(): string[];
    /** Holds the owner's one-time address of the console. */
    entryFile: string;
  };
  options: ServiceOptions;
}

export type Ability = keyof Abilities;

/** The platform as a feature sees it, such as `Platform<'approvals' | 'vault'>`. */
export type Platform<Uses extends Ability = never> = Basics & Pick<Abilities, Uses>;
