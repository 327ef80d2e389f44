import type { Changes } from '../changes.ts';
import { messageOf, Refusal } from '../contract/errors.ts';
import type { JsonObject } from '../contract/json.ts';
import { limits } from '../contract/limits.ts';
import { holdUntil } from '../hold.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Store } from '../store/store.ts';
import type { Sign } from '../system/keys.ts';
import { canonicalJson, newId } from '../system/keys.ts';
import type { Approval, ApprovalState, Asker, Decision } from './contract/approvals.ts';
import type { ApprovalKind } from './kind.ts';
import { narrowed } from './narrowing.ts';
import { type ApprovalRow, type ApprovalTable, openApprovalTable } from './table.ts';

export interface Request<Action extends JsonObject = JsonObject> {
  asker: Asker;
  action: Action;
  words?: string;
  /** How long the owner has to answer. An hour unless given. */
  lifeSeconds?: number;
}

const ANSWER_SECONDS = 3600;
const grantedStates: ApprovalState[] = ['running', 'approved'];

interface Parts {
  store: Store;
  changes: Changes;
  ledger: Ledger;
  sign: Sign;
}

/** Every request to the owner, from filing to its one use. Each change is on disk when its promise resolves. */
export class Inbox {
  readonly #parts: Parts;
  readonly #table: ApprovalTable;
  readonly #kinds = new Map<string, ApprovalKind>();
  /** Of pending requests, by id. */
  readonly #unsaved = new Map<string, JsonObject>();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#table = openApprovalTable(parts.store);
  }

  addKind(kind: ApprovalKind): void {
    this.#kinds.set(kind.name, kind);
  }

  /** What its kind knows of a request's effect, if anything. */
  async effectOf({ kind, action }: Approval): Promise<unknown> {
    return this.#kinds.get(kind)?.effect?.(action);
  }

  get(id: string): Approval {
    return this.#view(this.#row(id));
  }

  pending(): Approval[] {
    return this.#views(this.#table.pending()).filter(({ state }) => state === 'pending');
  }

  settled(limit: number, beforeId?: string): Approval[] {
    return this.#views(this.#table.settled(limit, beforeId));
  }

  ofAsker(askerId: string, kind: string, limit: number): Approval[] {
    return this.#views(this.#table.ofAsker(askerId, kind, limit));
  }

  /** This asker's request for exactly this action, while it is pending or can still be spent. */
  findOpen(kind: string, { asker, action }: Request): Approval | undefined {
    const row = this.#table.findOpen(this.#actionHash(kind, asker.id, action));
    return row && this.#view(row);
  }

  /** This asker's last request for exactly this action, however it went. */
  latest(kind: string, { asker, action }: Request): Approval | undefined {
    const row = this.#table.latest(this.#actionHash(kind, asker.id, action));
    return row && this.#view(row);
  }

  /** Whether the owner has lately denied this request without its asker being told. True once: the caller tells. */
  async takeDenial(id: string): Promise<boolean> {
    const row = this.#row(id);
    if (row.state !== 'denied' || row.spent || Number(row.decidedAt) + ANSWER_SECONDS * 1000 < Date.now()) return false;
    await this.#parts.store.write(() => this.#table.update({ ...row, spent: 1 }));
    return true;
  }

  refuseIfFull(askerId: string, characters: number): void {
    if (characters > limits.approvalCharacters) {
      throw new Refusal('too_large', `A request for approval holds at most ${limits.approvalCharacters} characters.`);
    }
    if (this.#table.pendingOf(askerId) >= limits.pendingPerAsker) {
      throw new Refusal('busy', `${limits.pendingPerAsker} requests are already waiting for the owner.`);
    }
  }

  async file(kind: ApprovalKind, { asker, action, words, lifeSeconds = ANSWER_SECONDS }: Request): Promise<Approval> {
    const shown = canonicalJson({ kind: kind.name, asker: asker.name, action, words });
    this.refuseIfFull(asker.id, shown.length);
    const [id, now] = [newId(), Date.now()];
    const row: ApprovalRow = {
      ...this.#actionColumns(kind, asker.id, action),
      id,
      kind: kind.name,
      askerId: asker.id,
      askerName: asker.name,
      hasUnsaved: kind.unsaved ? 1 : 0,
      words: words || null,
      digest: this.#parts.sign('approval', `${id} ${shown}`),
      state: 'pending',
      outcome: null,
      spent: 0,
      createdAt: now,
      expiresAt: now + lifeSeconds * 1000,
      decidedAt: null,
    };
    if (kind.unsaved) this.#unsaved.set(id, action);
    await this.#write(() => {
      this.#table.insert(row);
      this.#record('asked', asker.name, row);
    });
    return this.get(id);
  }

  /** Acts once: approving again gives the first outcome. Slow work is waited for a while, and may still be `running`. */
  async approve(id: string, decision: Decision): Promise<Approval> {
    // Once it has been refused as too late, setting the clock back must not revive it.
    if (this.#isOverdue(this.#row(id))) await this.withdraw(id);
    const { refusal, work } = await this.#write(() => this.#decide(this.#row(id), decision));
    if (refusal) throw refusal;
    // If the ending cannot be saved, the next start says that it is not known.
    if (work) this.#carryOut(id, work).catch(() => {});
    await this.outlast(id, 'running', limits.heldRequestSeconds * 1000);
    return this.get(id);
  }

  /** Resolves once the request is in another state, or when the time is up. */
  async outlast(id: string, state: ApprovalState, milliseconds: number, signal?: AbortSignal): Promise<void> {
    const hasLeft = (): boolean => this.get(id).state !== state;
    if (hasLeft()) return;
    await holdUntil((wake) => this.#parts.changes.on('approvals', () => hasLeft() && wake()), milliseconds, signal);
  }

  /** Records that what was approved has not happened. */
  fail(id: string, reason: string): Promise<void> {
    return this.#write(() => this.#fail(this.#row(id), reason));
  }

  /** At start, for work that an earlier process left unfinished. */
  async failInterrupted(): Promise<void> {
    const reason = 'The service stopped while this was being carried out. Check how far it got.';
    await Promise.all(this.#table.running().map(({ id }) => this.fail(id, reason)));
  }

  /** Also takes back an approval that has not been used. */
  async deny(id: string): Promise<Approval> {
    await this.#write(() => {
      const row = this.#row(id);
      if (row.state === 'denied' || row.state === 'failed') return;
      if (row.state !== 'approved' || row.spent) refuseUnlessPending(this.#view(row));
      this.#settle('denied', 'owner', row);
    });
    return this.get(id);
  }

  /** Does nothing to a request that is already settled. */
  withdraw(id: string): Promise<void> {
    return this.#write(() => {
      const row = this.#row(id);
      if (row.state === 'pending') this.#settle(this.#isOverdue(row) ? 'unanswered' : 'withdrawn', 'service', row);
    });
  }

  /** True for one caller only, and only in time. */
  spend(id: string): Promise<boolean> {
    return this.#write(() => {
      const row = this.#row(id);
      if (row.state !== 'approved' || row.spent || this.#isOverdue(row)) return false;
      this.#table.update({ ...row, spent: 1 });
      this.#record('spent', row.askerName, row);
      return true;
    });
  }

  /** Settles requests whose time is up, whose asker is gone, or whose details went with an earlier process. */
  async sweep(isGone: (askerId: string) => boolean): Promise<void> {
    const isLost = ({ id, hasUnsaved }: ApprovalRow): boolean => hasUnsaved === 1 && !this.#unsaved.has(id);
    const due = this.#table.pending().filter((row) => this.#isOverdue(row) || isLost(row) || isGone(row.askerId));
    await Promise.all(due.map(({ id }) => this.withdraw(id)));
  }

  #decide(row: ApprovalRow, { digest, narrow = {} }: Decision): { refusal?: Refusal; work?(): Promise<unknown> } {
    const asked = this.#view(row);
    if (digest !== row.digest) throw new Refusal('conflict', 'This is not the request that you were shown.');
    refuseUnlessApprovable(asked);
    if (asked.state !== 'pending') {
      refuseOtherTerms(asked, narrow);
      return {};
    }
    const kind = this.#kinds.get(row.kind);
    if (!kind) throw new Refusal('conflict', 'The feature that asked for this is gone, so it can only be denied.');
    const { carryOut } = kind;
    const action = narrowed(asked.action, asked.narrowable, narrow);
    const refusal = kind.obsolete?.(action);
    if (refusal) {
      this.#fail(row, refusal.message);
      return { refusal };
    }
    const outcome = kind.grant?.({ ...asked, action });
    this.#settle(carryOut ? 'running' : 'approved', 'owner', {
      ...row,
      ...this.#actionColumns(kind, row.askerId, action),
      outcome: outcome === undefined ? null : JSON.stringify(outcome),
      spent: kind.grant || carryOut ? 1 : 0,
      expiresAt: Date.now() + limits.approvedSeconds * 1000,
    });
    return { work: carryOut && (() => carryOut(action)) };
  }

  async #carryOut(id: string, work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
    } catch (error) {
      return this.fail(id, messageOf(error));
    }
    await this.#write(() => this.#table.update({ ...this.#row(id), state: 'approved' }));
  }

  #fail(row: ApprovalRow, reason: string): void {
    this.#settle('failed', 'service', { ...row, outcome: JSON.stringify(reason) }, { reason });
  }

  #isOverdue({ expiresAt }: ApprovalRow): boolean {
    return expiresAt <= Date.now();
  }

  #row(id: string): ApprovalRow {
    const row = this.#table.find(id);
    if (!row) throw new Refusal('not_found', `There is no request with the id ${id}.`);
    return row;
  }

  #actionHash(kind: string, askerId: string, action: JsonObject): string {
    return this.#parts.sign('approval-action', canonicalJson([kind, askerId, action]));
  }

  #actionColumns(
    kind: ApprovalKind,
    askerId: string,
    action: JsonObject,
  ): Pick<ApprovalRow, 'title' | 'action' | 'actionHash'> {
    const saved = Object.entries(action).filter(([name]) => !kind.unsaved?.includes(name));
    return {
      title: kind.title(action),
      action: JSON.stringify(Object.fromEntries(saved)),
      actionHash: this.#actionHash(kind.name, askerId, action),
    };
  }

  #settle(state: ApprovalState, actor: string, row: ApprovalRow, facts?: JsonObject): void {
    this.#table.update({ ...row, state, decidedAt: Date.now() });
    this.#record(state === 'running' ? 'approved' : state, actor, row, facts);
    this.#unsaved.delete(row.id);
  }

  #record(verb: string, actor: string, { id, kind, title, digest }: ApprovalRow, more?: JsonObject): void {
    this.#parts.ledger.record({
      event: `approval.${verb}`,
      actor,
      subject: title,
      facts: { id, kind, digest, ...more },
    });
  }

  async #write<T>(work: () => T): Promise<T> {
    const result = await this.#parts.store.write(work);
    this.#parts.changes.emit('approvals');
    return result;
  }

  #views(rows: ApprovalRow[]): Approval[] {
    return rows.map((row) => this.#view(row));
  }

  #view(row: ApprovalRow): Approval {
    const { id, kind, title, digest, createdAt, expiresAt } = row;
    const unsaved = this.#unsaved.get(id);
    const lapse = this.#isOverdue(row) ? 'unanswered' : row.hasUnsaved && !unsaved ? 'withdrawn' : 'pending';
    return {
      id,
      kind,
      title,
      asker: { id: row.askerId, name: row.askerName },
      action: unsaved ?? JSON.parse(row.action),
      words: row.words ?? undefined,
      narrowable: this.#kinds.get(kind)?.narrowable ?? [],
      digest,
      state: row.state === 'pending' ? lapse : row.state,
      [row.state === 'failed' ? 'failure' : 'outcome']: row.outcome === null ? undefined : JSON.parse(row.outcome),
      spent: row.spent === 1 && row.state !== 'denied',
      createdAt,
      expiresAt,
      decidedAt: row.decidedAt ?? undefined,
    };
  }
}

/** An owner who narrows too late must not be told that it worked. */
function refuseOtherTerms({ action }: Approval, narrow: JsonObject): void {
  const other = Object.keys(narrow).find((name) => canonicalJson(narrow[name]) !== canonicalJson(action[name] ?? null));
  if (other !== undefined) throw new Refusal('conflict', `This request was already approved, with another "${other}".`);
}

/** One that is granted already may be approved again, to no further effect. */
export function refuseUnlessApprovable(approval: Approval): void {
  if (!grantedStates.includes(approval.state)) refuseUnlessPending(approval);
}

function refuseUnlessPending({ state, failure }: Approval): void {
  if (state === 'failed') throw new Refusal('conflict', `This request has failed. ${failure}`);
  if (state === 'unanswered') throw new Refusal('expired', 'This request has expired.');
  if (state !== 'pending') throw new Refusal('conflict', `This request was already ${state}.`);
}
