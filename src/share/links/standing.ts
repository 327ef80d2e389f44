import type { Pause } from '../../core/pause.ts';
import { Refusal } from '../../protocol/errors.ts';
import type { Link, LinkStatus } from '../../protocol/links.ts';
import type { Tool, Toolbox } from '../../tools/index.ts';
import { type CompiledInputs, compileInputs } from '../inputs/index.ts';
import type { LinkRow, LinkTable } from './link-table.ts';

const COMPILED_LINKS_KEPT = 1000;

export interface Runnable {
  tool: Tool;
  inputs: CompiledInputs;
}

/** Where a link stands at this moment, given the clock and its tool. */
export interface Standing {
  status: LinkStatus;
  hold?: Link['hold'];
  /** Present when the tool and the link's rules still fit each other. */
  fit?: Runnable;
  toolAvailable: boolean;
}

export type StandingOf = (link: LinkRow) => Standing;

export function endOf(link: LinkRow): 'closed' | 'expired' | undefined {
  if (link.state === 'closed') return 'closed';
  return link.purged || link.expiresAt <= Date.now() ? 'expired' : undefined;
}

export function refuseIfEnded(link: LinkRow): void {
  const end = endOf(link);
  if (end) throw new Refusal(end, end === 'closed' ? 'The owner has closed this link.' : 'This link has expired.');
}

/** Throws what a guest is told when the link can take no run now. */
export function runnable({ status, fit, toolAvailable }: Standing): Runnable {
  if (status === 'paused') throw new Refusal('paused', 'The owner has paused this link.');
  if (status === 'held') throw new Refusal('tool_changed', 'The tool has changed, and the owner has yet to review it.');
  if (status === 'exhausted') throw new Refusal('exhausted', 'This link has no runs left.');
  if (!fit || !toolAvailable) throw new Refusal('tool_unavailable', 'The tool is not available right now.');
  return fit;
}

export function createStanding(table: LinkTable, toolbox: Toolbox, pause: Pause): StandingOf {
  const compiled = new Map<number, { revision: number; fingerprint: string; inputs: CompiledInputs }>();

  function inputsOf(link: LinkRow, tool: Tool): CompiledInputs {
    const { fingerprint } = tool;
    const kept = compiled.get(link.seq);
    if (kept?.revision === link.inputsRevision && kept.fingerprint === fingerprint) return kept.inputs;
    const inputs = compileInputs(tool, table.rulesOf(link));
    if (compiled.size >= COMPILED_LINKS_KEPT) compiled.delete(compiled.keys().next().value as number);
    compiled.set(link.seq, { revision: link.inputsRevision, fingerprint, inputs });
    return inputs;
  }

  function fitOf(link: LinkRow, tool: Tool | undefined): Pick<Standing, 'hold' | 'fit'> {
    if (tool?.obstacle === 'held') return { hold: 'tool_changed' };
    if (!tool?.shareable) return {};
    if (tool.risk !== 'read-only' && !link.confirmed) return { hold: 'confirmation' };
    const inputs = inputsOf(link, tool);
    return inputs.problems.length > 0 ? { hold: 'inputs' } : { fit: { tool, inputs } };
  }

  return (link) => {
    const tool = toolbox.find(link.toolId);
    const toolAvailable =
      tool !== undefined && tool.availability !== 'down' && (tool.shareable || tool.obstacle === 'held');
    const end = endOf(link);
    if (end) return { status: end, toolAvailable };
    const { hold, fit } = fitOf(link, tool);
    const allowance = link.runsUsed < link.runsLimit ? 'active' : 'exhausted';
    const isPaused = link.state === 'paused' || pause.isOn();
    return { status: isPaused ? 'paused' : hold ? 'held' : allowance, hold, fit, toolAvailable };
  };
}
