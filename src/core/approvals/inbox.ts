import type { Approval, ApprovalState, Asker, Decision } from '../../protocol/approvals.ts';
import { Refusal } from '../../protocol/errors.ts';
import type { JsonObject } from '../../protocol/json.ts';
import { limits } from '../../protocol/limits.ts';
import type { Core } from '../core.ts';
import { canonicalJson, newId } from '../keys.ts';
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

type Parts = Pick<Core, 'store' | 'changes' | 'ledger' | 'sign'>;

/** Every request to the owner, from filing to its one use. Each change is on disk when its promise resolves. */
export class Inbox {
  readonly #core: Parts;
  readonly #table: ApprovalTable;
  readonly #kinds = new Map<string, ApprovalKind>();
  /** Of pending requests, by id. */
  readonly #unsaved = new Map<string, JsonObject>();

  constructor(core: Parts) {
    this.#core = core;
    this.#table = openApprovalTable(core.store);
  }

  addKind(kind: ApprovalKind): void {
    this.#kinds.set(kind.name, kind);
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

  refuseIfFull(askerId: string, characters: number): void {
    if (characters > limits.approvalCharacters) {
      throw new Refusal('too_large', `A request for approval holds at most ${limits.approvalCharacters} characters.`);
    }
    if (this.#table.pendingOf(askerId) >= limits.pendingPerAsker) {
      throw new Refusal('busy', `${limits.pendingPerAsker} requests are already waiting for the owner.`);
    }
  }

  async file(kind: ApprovalKind, { asker, action, words, lifeSeconds = 3600 }: Request): Promise<Approval> {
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
      digest: this.#core.sign('approval', `${id} ${shown}`),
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

  /** Acts once: approving again gives the first outcome. */
  async approve(id: string, { digest, narrow = {} }: Decision): Promise<Approval> {
    await this.#write(() => {
      const row = this.#row(id);
      const asked = this.#view(row);
      if (digest !== row.digest) throw new Refusal('conflict', 'This is not the request that you were shown.');
      if (asked.state === 'approved') return refuseOtherTerms(asked, narrow);
      refuseUnlessPending(asked);
      const kind = this.#kinds.get(row.kind) as ApprovalKind;
      const action = narrowed(asked.action, asked.narrowable, narrow);
      const outcome = kind.grant?.({ ...asked, action });
      this.#settle('approved', 'owner', {
        ...row,
        ...this.#actionColumns(kind, row.askerId, action),
        outcome: outcome === undefined ? null : JSON.stringify(outcome),
        spent: kind.grant ? 1 : 0,
        expiresAt: Date.now() + limits.approvedSeconds * 1000,
      });
    });
    return this.get(id);
  }

  /** Also takes back an approval that has not been used. */
  async deny(id: string): Promise<Approval> {
    await this.#write(() => {
      const row = this.#row(id);
      if (row.state === 'denied') return;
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

  #isOverdue({ expiresAt }: ApprovalRow): boolean {
    return expiresAt <= Date.now();
  }

  #row(id: string): ApprovalRow {
    const row = this.#table.find(id);
    if (!row) throw new Refusal('not_found', `There is no request with the id ${id}.`);
    return row;
  }

  #actionHash(kind: string, askerId: string, action: JsonObject): string {
    return this.#core.sign('approval-action', canonicalJson([kind, askerId, action]));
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

  #settle(state: ApprovalState, actor: string, row: ApprovalRow): void {
    this.#table.update({ ...row, state, decidedAt: Date.now() });
    this.#record(state, actor, row);
    this.#unsaved.delete(row.id);
  }

  #record(verb: string, actor: string, { id, kind, title, digest }: ApprovalRow): void {
    this.#core.ledger.record({ event: `approval.${verb}`, actor, subject: title, facts: { id, kind, digest } });
  }

  async #write<T>(work: () => T): Promise<T> {
    const result = await this.#core.store.write(work);
    this.#core.changes.emit('approvals');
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
      outcome: row.outcome === null ? undefined : JSON.parse(row.outcome),
      spent: row.spent === 1,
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

export function refuseUnlessPending({ state }: Approval): void {
  if (state === 'unanswered') throw new Refusal('expired', 'This request has expired.');
  if (state !== 'pending') throw new Refusal('conflict', `This request was already ${state}.`);
}
