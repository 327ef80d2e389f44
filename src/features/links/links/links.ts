import { refuseIfMoved } from '../../../platform/contract/edits.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import { limits } from '../../../platform/contract/limits.ts';
import type { Platform } from '../../../platform/platform.ts';
import { canonicalJson, newId } from '../../../platform/system/keys.ts';
import type { Tool, Toolbox } from '../../servers/api.ts';
import type { LifetimeCeilings } from '../ceilings.ts';
import { linkLimits } from '../contract/limits.ts';
import type { LinkEdit, LinkRequest } from '../contract/requests.ts';
import { partsOfLink, rulesAfter } from '../contract/requests.ts';
import type { LinkRow, LinkTable, NewLinkRow } from './link-table.ts';
import { type ScopeReporter, scopeOf } from './scopes.ts';
import {
  refuseUnconfinable,
  refuseUnconfirmed,
  refuseUnfitRules,
  refuseUnshareable,
  surveyTool,
  termsFor,
} from './terms.ts';

export const linkActions = ['pause', 'resume', 'rotate', 'close'] as const;
export type LinkAction = (typeof linkActions)[number];

export interface LinksOptions {
  platform: Platform;
  table: LinkTable;
  toolbox: Toolbox;
  ceilings: LifetimeCeilings;
  scopes: ScopeReporter;
  /** Lets runs and files catch up with a link that has just changed. */
  afterChange(link: LinkRow): Promise<void>;
}

/** What the owner does to links. Each change is on disk when its promise resolves. */
export class Links {
  readonly #parts: LinksOptions;

  constructor(parts: LinksOptions) {
    this.#parts = parts;
  }

  get(id: string): LinkRow {
    const link = this.#parts.table.find(id);
    if (!link) throw new Refusal('not_found', `There is no link with the id ${id}.`);
    return link;
  }

  tool(id: string): Tool {
    const tool = this.#parts.toolbox.find(id);
    if (!tool) throw new Refusal('not_found', `There is no tool ${id}. "sharelet tools" lists them.`);
    return tool;
  }

  /** One link for each holder, all or none. */
  async create(request: LinkRequest, holders: (string | null)[] = [null]): Promise<LinkRow[]> {
    await surveyTool(this.#parts.toolbox, this.tool(request.toolId), request.inputs);
    const ids = await this.#parts.platform.store.write(() => this.insert(request, holders, null));
    return ids.map((id) => this.get(id));
  }

  /** `create`, for use inside a write. Returns the links' ids. */
  insert(request: LinkRequest, holders: (string | null)[], askedBy: string | null): string[] {
    const { platform, table, ceilings, toolbox, scopes } = this.#parts;
    const tool = this.tool(request.toolId);
    const { inputs, lifeSeconds, ...terms } = termsFor(tool, request);
    refuseUnshareable(tool);
    refuseUnconfinable(toolbox.holdOf(tool, scopeOf(tool, inputs)));
    refuseUnfitRules(tool, inputs);
    refuseUnconfirmed(tool, request.confirm);

    const createdAt = Date.now();
    const shared = {
      ...terms,
      toolId: tool.id,
      localOnly: request.localOnly ? 1 : 0,
      confirmed: tool.risk === 'read-only' ? 0 : 1,
      askEachRun: terms.askEachRun ? 1 : 0,
      askedBy,
      createdAt,
      expiresAt: createdAt + lifeSeconds * 1000,
    } as const;
    const links = holders.map((holder) => ({ ...shared, id: newId(), holder }));
    ceilings.makeRoom(tool, terms.runsLimit * links.length, request.ceiling);
    for (const link of links) {
      table.insert(link, inputs);
      this.#record('created', 'owner', link);
    }
    scopes.add(tool, inputs);
    platform.changes.emit('links');
    return links.map(({ id }) => id);
  }

  edit(id: string, edit: LinkEdit): Promise<LinkRow> {
    const {
      inputs: _inputs,
      ruleChanges: _ruleChanges,
      seen,
      confirm,
      ceiling,
      addRuns = 0,
      addSeconds,
      askEachRun,
      ...terms
    } = edit;
    const { table, ceilings } = this.#parts;
    return this.#change(id, 'edited', 'owner', (before) => {
      const rules = table.rulesOf(before);
      refuseIfMoved(seen, partsOfLink({ ...before, askEachRun: before.askEachRun === 1, inputs: rules }));
      const inputs = rulesAfter(edit, rules);
      const link = { ...before, ...terms, runsLimit: (terms.runsLimit ?? before.runsLimit) + addRuns };
      if (askEachRun !== undefined) link.askEachRun = askEachRun ? 1 : 0;
      if (addSeconds) link.expiresAt = Math.max(before.expiresAt, Date.now()) + addSeconds * 1000;
      refuseOutOfBounds(link, before);
      if (canonicalJson(inputs) !== canonicalJson(rules)) {
        refuseUnfitRules(this.tool(link.toolId), inputs, rules);
        table.saveRules(link, inputs);
        link.inputsRevision += 1;
      }
      if (confirm !== undefined) {
        const tool = this.tool(link.toolId);
        refuseUnshareable(tool);
        refuseUnconfirmed(tool, confirm);
        if (tool.risk !== 'read-only') link.confirmed = 1;
      }
      if (link.runsLimit > before.runsLimit)
        ceilings.makeRoom(this.tool(link.toolId), link.runsLimit - link.runsUsed, ceiling);
      return link;
    });
  }

  async act(id: string, action: LinkAction, actor = 'owner'): Promise<LinkRow> {
    if (action === 'resume' && this.#parts.platform.pause.isOn()) {
      throw new Refusal('conflict', 'Everything is paused. Resume that first, with "sharelet resume --all".');
    }
    if (action === 'close' && this.get(id).state === 'closed') {
      await this.#parts.platform.store.durable();
      return this.get(id);
    }
    return this.#change(id, `${action}d`, actor, (link) => {
      if (action === 'rotate') return { ...link, tokenEpoch: link.tokenEpoch + 1 };
      return { ...link, state: ({ pause: 'paused', resume: 'open', close: 'closed' } as const)[action] };
    });
  }

  async #change(id: string, verb: string, actor: string, change: (link: LinkRow) => LinkRow): Promise<LinkRow> {
    const { platform, table, afterChange } = this.#parts;
    await platform.store.write(() => {
      const link = this.get(id);
      if (link.state === 'closed') throw new Refusal('closed', 'This link is closed for good. Make a new one.');
      const changed = change(link);
      table.update(changed);
      this.#record(verb, actor, changed);
    });
    await afterChange(this.get(id));
    platform.changes.emit('links');
    return this.get(id);
  }

  #record(verb: string, actor: string, link: Omit<NewLinkRow, 'askedBy'>): void {
    const { id, toolId, runsLimit, expiresAt, localOnly } = link;
    const facts = { id, runsLimit, expiresAt, public: !localOnly };
    this.#parts.platform.ledger.record({ event: `link.${verb}`, actor, subject: toolId, facts });
  }
}

function refuseOutOfBounds(link: LinkRow, before: LinkRow): void {
  if (link.runsLimit > linkLimits.runs) {
    throw new Refusal('invalid_request', `A link allows at most ${linkLimits.runs} runs.`);
  }
  if (link.runsLimit < link.runsUsed) {
    throw new Refusal(
      'invalid_request',
      `This link has already used ${link.runsUsed} runs, so its limit cannot be lower.`,
    );
  }
  if (link.expiresAt > before.expiresAt && link.expiresAt > Date.now() + limits.maxLifeSeconds * 1000) {
    throw new Refusal('invalid_request', 'A link can last at most 366 days from now.');
  }
}
