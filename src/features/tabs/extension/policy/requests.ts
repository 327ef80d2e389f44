// What the extension's own pages know of the worker, and ask of it. No web page or agent tool can reach them.
import type { Asker } from '../../../../platform/approvals/contract/approvals.ts';
import { Refusal, type RefusalBody } from '../../../../platform/contract/errors.ts';
import type { RulesChange, SiteGrant, Step } from '../../contract/rules.ts';

export type Asking =
  | { kind: 'loosening'; steps: Step[] }
  /** `null` stands for a tab that is about to be opened. */
  | { kind: 'site'; agent: Asker; site: string; summary?: string; tabId: number | null }
  | { kind: 'offer'; agent: Asker };

/** In `chrome.storage.session`, under `questions`. */
export type Question = Asking & { id: string; expiresAt: number };

export type Answer = 'decline' | 'allow' | Exclude<SiteGrant, 'off'>;

export type OwnerRequest = { type: 'change'; change: RulesChange } | { type: 'answer'; id: string; answer: Answer };

export async function tellWorker(policy: OwnerRequest): Promise<void> {
  const refusal: RefusalBody | null = await chrome.runtime.sendMessage({ policy });
  if (refusal) throw Refusal.fromBody(refusal);
}
