import { LRUCache } from 'lru-cache';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { Pause } from '../../../platform/overview/pause.ts';
import type { Scope, Tool, Toolbox } from '../../servers/api.ts';
import type { ConfinementHold } from '../../servers/contract/confinement.ts';
import type { Link, LinkStatus } from '../contract/links.ts';
import { type CompiledInputs, compileInputs } from '../inputs/index.ts';
import type { LinkRow, LinkTable } from './link-table.ts';
import { scopeOf } from './scopes.ts';

const COMPILED_LINKS_KEPT = 1000;

export interface Runnable {
  tool: Tool;
  inputs: CompiledInputs;
  scope: Scope;
}

/** A link's status at this moment, which depends on the clock and on its tool. */
export interface CurrentStatus {
  status: LinkStatus;
  hold?: Link['hold'];
  confinementHold?: ConfinementHold;
  /** Present when the tool and the link's rules still fit each other. */
  fit?: Runnable;
  toolAvailable: boolean;
}

export type StatusOf = (link: LinkRow) => CurrentStatus;

export function endOf(link: LinkRow): 'closed' | 'expired' | undefined {
  if (link.state === 'closed') return 'closed';
  return link.purged || link.expiresAt <= Date.now() ? 'expired' : undefined;
}

export function refuseIfEnded(link: LinkRow): void {
  const end = endOf(link);
  if (end) throw new Refusal(end, end === 'closed' ? 'The owner has closed this link.' : 'This link has expired.');
}

/** Throws what a guest is told when the link can take no run now. */
export function runnable({ status, hold, fit, toolAvailable }: CurrentStatus): Runnable {
  if (status === 'paused') throw new Refusal('paused', 'The owner has paused this link.');
  if (hold === 'confinement') throw new Refusal('tool_changed', 'This link waits for a decision of its owner.');
  if (status === 'held') throw new Refusal('tool_changed', 'The tool has changed, and the owner has yet to review it.');
  if (status === 'exhausted') throw new Refusal('exhausted', 'This link has no runs left.');
  if (!fit || !toolAvailable) throw new Refusal('tool_unavailable', 'The tool is not available right now.');
  return fit;
}

export function createStatusOf(table: LinkTable, toolbox: Toolbox, pause: Pick<Pause, 'isOn'>): StatusOf {
  const compiled = new LRUCache<number, { revision: number; fingerprint: string } & Omit<Runnable, 'tool'>>({
    max: COMPILED_LINKS_KEPT,
  });

  function compile(link: LinkRow, tool: Tool): Omit<Runnable, 'tool'> {
    const { fingerprint } = tool;
    const kept = compiled.get(link.seq);
    if (kept?.revision === link.inputsRevision && kept.fingerprint === fingerprint) return kept;
    const rules = table.rulesOf(link);
    const made = {
      revision: link.inputsRevision,
      fingerprint,
      inputs: compileInputs(tool, rules),
      scope: scopeOf(tool, rules),
    };
    compiled.set(link.seq, made);
    return made;
  }

  function fitOf(link: LinkRow, tool: Tool | undefined): Pick<CurrentStatus, 'hold' | 'confinementHold' | 'fit'> {
    if (tool?.obstacle === 'held') return { hold: 'tool_changed' };
    if (!tool?.shareable) return {};
    if (tool.risk !== 'read-only' && !link.confirmed) return { hold: 'confirmation' };
    const { inputs, scope } = compile(link, tool);
    if (inputs.problems.length > 0) return { hold: 'inputs' };
    const confinementHold = toolbox.holdOf(tool, scope);
    return confinementHold ? { hold: 'confinement', confinementHold } : { fit: { tool, inputs, scope } };
  }

  return (link) => {
    const tool = toolbox.find(link.toolId);
    const toolAvailable =
      tool !== undefined && tool.availability !== 'down' && (tool.shareable || tool.obstacle === 'held');
    const end = endOf(link);
    if (end) return { status: end, toolAvailable };
    if (!tool) toolbox.recheck(link.toolId);
    const { hold, confinementHold, fit } = fitOf(link, tool);
    const allowance = link.runsUsed < link.runsLimit ? 'active' : 'exhausted';
    const isPaused = link.state === 'paused' || pause.isOn();
    return { status: isPaused ? 'paused' : hold ? 'held' : allowance, hold, confinementHold, fit, toolAvailable };
  };
}
