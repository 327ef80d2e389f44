import type { Commands } from './commands.ts';
import type { RulesChange, RulesReport } from './rules.ts';
import type { LoanEvent, TabLoan } from './tabs.ts';

export const socketPath = '/tabs/socket';
/** Why the service closed a socket: the browser is not paired, or has connected again. */
export const closeCodes = { rejected: 4401, replaced: 4409 } as const;

/**
 * The handshake, in order. Each side proves that it holds the secret without sending it, and the service goes first,
 * so that whatever else answers on its port learns nothing and commands nothing. The secret is the browser's key or,
 * with no `browserId`, the pairing code.
 */
export interface Handshake {
  hello: { browserId?: string; nonce: string };
  challenge: { nonce: string; proof: string };
  answer: { proof: string; name: string; platform: string };
  /** `key` comes once, at pairing. */
  welcome: { browserId: string; key?: string };
}

/** One side's proof that it holds the secret. It fits only these nonces, the browser's first. */
export async function proofOf(side: 'service' | 'browser', secret: string, nonces: [string, string]): Promise<string> {
  const bytes = (text: string) => new TextEncoder().encode(text);
  const key = await crypto.subtle.importKey('raw', bytes(secret), { name: 'HMAC', hash: 'SHA-256' }, false, ['sign']);
  const proof = await crypto.subtle.sign('HMAC', key, bytes([side, ...nonces].join('\n')));
  return btoa(String.fromCharCode(...new Uint8Array(proof)));
}

export interface RuleCalls {
  /** Answers at once. What loosens is then still waiting for the owner. */
  changeRules(change: RulesChange): void;
  /** Host rules for the pages that are never lent. */
  ownHosts(params: { hosts: string[] }): void;
}

/** What the service may ask of a browser. */
export interface BrowserCalls extends Commands, RuleCalls {}

/** What a browser may ask of the service. */
export interface ServiceCalls {
  /** Traffic keeps the extension's worker alive, and an answer shows that the service still is. */
  ping(params: object): void;
  /** Sent on connecting, and after each change. */
  rules(report: RulesReport): void;
  /** Likewise. */
  lent(params: { loans: TabLoan[]; change?: LoanEvent }): void;
}
