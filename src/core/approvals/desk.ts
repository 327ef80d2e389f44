import type { Approval } from '../../protocol/approvals.ts';
import { Refusal } from '../../protocol/errors.ts';
import type { JsonObject } from '../../protocol/json.ts';
import type { Core } from '../core.ts';
import { holdUntil } from '../hold.ts';
import type { Request } from './inbox.ts';
import type { ApprovalKind } from './kind.ts';

export interface Patience {
  milliseconds: number;
  signal?: AbortSignal;
}

/** How a feature asks the owner for one kind of thing. It cannot approve. */
export interface Desk<Action extends JsonObject> {
  /** Files a request, unless this asker's very same one is still open. */
  ask(request: Request<Action>): Promise<Approval<Action>>;
  /** The request once it is no longer pending, or when patience ends. */
  answerTo(id: string, patience: Patience): Promise<Approval<Action>>;
  /**
   * Asks, waits and spends. Throws `denied` or `unanswered` otherwise. A request that is left
   * waiting stays open, so a late yes serves the next call with the same action.
   */
  require(request: Request<Action>, patience: Patience): Promise<Approval<Action>>;
  withdraw(id: string): Promise<void>;
  /** The newest first. */
  ofAsker(askerId: string, limit: number): Approval<Action>[];
}

export function openDesk<Action extends JsonObject>(
  { inbox, changes, store }: Pick<Core, 'inbox' | 'changes' | 'store'>,
  ownKind: ApprovalKind<Action>,
): Desk<Action> {
  const kind = ownKind as unknown as ApprovalKind;
  inbox.addKind(kind);

  async function ask(request: Request<Action>): Promise<Approval<Action>> {
    const approval = inbox.findOpen(kind.name, request) ?? (await inbox.file(kind, request));
    await store.durable();
    return approval as Approval<Action>;
  }

  async function answerTo(id: string, { milliseconds, signal }: Patience): Promise<Approval<Action>> {
    const isSettled = (): boolean => inbox.get(id).state !== 'pending';
    if (!isSettled())
      await holdUntil((wake) => changes.on('approvals', () => isSettled() && wake()), milliseconds, signal);
    const approval = inbox.get(id) as Approval<Action>;
    await store.durable();
    return approval;
  }

  return {
    ask,
    answerTo,
    async require(request, patience) {
      const approval = await answerTo((await ask(request)).id, patience);
      // A caller that has gone must not use up the owner's yes.
      if (!patience.signal?.aborted && (await inbox.spend(approval.id))) return approval;
      throw refusalFor(approval);
    },
    withdraw: (id) => inbox.withdraw(id),
    ofAsker: (askerId, limit) => inbox.ofAsker(askerId, kind.name, limit) as Approval<Action>[],
  };
}

function refusalFor({ id, state }: Approval): Refusal {
  const details = { data: { approvalId: id, state } };
  if (state === 'denied') return new Refusal('denied', 'The owner said no.', details);
  if (state === 'approved')
    return new Refusal('conflict', 'That approval was used by another call. Ask again.', details);
  const advice = state === 'pending' ? 'The request stays open: repeat the same call later.' : 'Ask again if need be.';
  return new Refusal('unanswered', `The owner has not answered, which is neither a yes nor a no. ${advice}`, details);
}
