import { messageOf, Refusal } from '../contract/errors.ts';
import type { JsonObject } from '../contract/json.ts';
import type { Store } from '../store/store.ts';
import type { Approval } from './contract/approvals.ts';
import type { Inbox, Request } from './inbox.ts';
import type { ApprovalKind } from './kind.ts';

interface Parts {
  inbox: Inbox;
  store: Store;
}

export interface Patience {
  milliseconds: number;
  signal?: AbortSignal;
}

/** How a feature asks the owner for one kind of thing. It cannot approve. */
export interface ApprovalRequests<Action extends JsonObject> {
  /** Files a request, unless this asker's very same one is still open. */
  ask(request: Request<Action>): Promise<Approval<Action>>;
  /** The request once it is no longer pending, or when patience ends. */
  answerTo(id: string, patience: Patience): Promise<Approval<Action>>;
  /**
   * Asks, waits and spends. Throws `denied` or `unanswered` otherwise. A request that is left
   * waiting stays open, so a late yes or no answers the next call with the same action.
   */
  require(request: Request<Action>, patience: Patience): Promise<Approval<Action>>;
  /** `require`, and then the work that was approved. If that throws, the request is recorded as failed. */
  use<T>(request: Request<Action>, patience: Patience, work: (action: Action) => T | Promise<T>): Promise<T>;
  /** Throws `denied` if the owner has said no to this very request, and its asker has yet to hear it. */
  reportDenial(request: Request<Action>): Promise<void>;
  /** This asker's last request for exactly this action. */
  latest(request: Request<Action>): Approval | undefined;
  /** Undefined for a request of another kind. */
  find(id: string): Approval<Action> | undefined;
  /** Uses up an approval. False if there is none to use. */
  spend(id: string): Promise<boolean>;
  /** Records that what was approved has not happened. */
  fail(id: string, reason: string): Promise<void>;
  /** Throws what `ask` would, if this asker has too many requests waiting or this one is too long. */
  refuseIfFull(askerId: string, characters: number): void;
  withdraw(id: string): Promise<void>;
  /** The newest first. */
  ofAsker(askerId: string, limit: number): Approval<Action>[];
}

/** A feature's way to the owner's inbox. */
export interface Approvals {
  /** Call it once for each kind, as the feature loads. */
  of<Action extends JsonObject>(kind: ApprovalKind<Action>): ApprovalRequests<Action>;
}

export function approvalsIn(parts: Parts): Approvals {
  return { of: (kind) => requestsOf(parts, kind) };
}

function requestsOf<Action extends JsonObject>(
  { inbox, store }: Parts,
  ownKind: ApprovalKind<Action>,
): ApprovalRequests<Action> {
  const kind = ownKind as unknown as ApprovalKind;
  inbox.addKind(kind);
  const latest = (request: Request<Action>): Approval | undefined => inbox.latest(kind.name, request);

  async function ask(request: Request<Action>): Promise<Approval<Action>> {
    const approval = inbox.findOpen(kind.name, request) ?? (await inbox.file(kind, request));
    await store.durable();
    return approval as Approval<Action>;
  }

  async function answerTo(id: string, { milliseconds, signal }: Patience): Promise<Approval<Action>> {
    await inbox.outlast(id, 'pending', milliseconds, signal);
    const approval = inbox.get(id) as Approval<Action>;
    await store.durable();
    return approval;
  }

  async function reportDenial(request: Request<Action>): Promise<void> {
    const earlier = latest(request);
    if (earlier && (await inbox.takeDenial(earlier.id))) throw refusalFor(earlier);
  }

  async function require(request: Request<Action>, patience: Patience): Promise<Approval<Action>> {
    const earlier = latest(request);
    if (earlier?.state === 'denied') await reportDenial(request);
    const approval = await answerTo((await ask(request)).id, patience);
    // A caller that has gone must not use up the owner's answer.
    if (!patience.signal?.aborted) {
      if (await inbox.spend(approval.id)) return approval;
      await inbox.takeDenial(approval.id);
    }
    throw refusalFor(approval, earlier?.id === approval.id ? undefined : earlier);
  }

  return {
    ask,
    answerTo,
    require,
    async use(request, patience, work) {
      const { id, action } = await require(request, patience);
      try {
        return await work(action);
      } catch (error) {
        await inbox.fail(id, messageOf(error));
        throw error;
      }
    },
    reportDenial,
    latest,
    find(id) {
      const approval = inbox.get(id) as Approval<Action>;
      return approval.kind === kind.name ? approval : undefined;
    },
    spend: (id) => inbox.spend(id),
    fail: (id, reason) => inbox.fail(id, reason),
    refuseIfFull: (askerId, characters) => inbox.refuseIfFull(askerId, characters),
    withdraw: (id) => inbox.withdraw(id),
    ofAsker: (askerId, limit) => inbox.ofAsker(askerId, kind.name, limit) as Approval<Action>[],
  };
}

function refusalFor({ id, state }: Approval, earlier?: Approval): Refusal {
  const details = { data: { approvalId: id, state } };
  if (state === 'denied') return new Refusal('denied', 'The owner said no.', details);
  if (state === 'approved' || state === 'failed')
    return new Refusal('conflict', 'That approval was used by another call. Ask again.', details);
  const advice = state === 'pending' ? 'The request stays open: repeat the same call later.' : 'Ask again if need be.';
  const message = `${lapseOf(earlier)}The owner has not answered, which is neither a yes nor a no. ${advice}`;
  return new Refusal('unanswered', message, details);
}

function lapseOf(earlier: Approval | undefined): string {
  if (earlier?.state === 'unanswered') return 'Your earlier request expired, so this is a new one. ';
  const isUnused = earlier?.state === 'approved' && !earlier.spent;
  return isUnused ? 'An earlier yes was not used in time, so this is a new request. ' : '';
}
