import { Refusal } from '../../../platform/contract/errors.ts';
import { limits } from '../../../platform/contract/limits.ts';
import type { Tool, Toolbox } from '../../servers/api.ts';
import { type ConfinementHold, reachSentence } from '../../servers/contract/confinement.ts';
import type { InputRules } from '../contract/inputs.ts';
import { linkDefaults } from '../contract/limits.ts';
import type { LinkTerms } from '../contract/links.ts';
import type { LinkRequest } from '../contract/requests.ts';
import { compileInputs, missingFolders, prepareInputs, refusedHosts } from '../inputs/index.ts';

const SUMMARY_LENGTH = 240;

export function termsFor(tool: Tool, request: LinkRequest): LinkTerms & { lifeSeconds: number } {
  return {
    title: request.title ?? shorten(tool.title, limits.titleLength),
    description: request.description ?? summaryOf(tool.description),
    runsLimit: request.runsLimit ?? linkDefaults.runsLimit,
    ratePerMinute: request.ratePerMinute ?? linkDefaults.ratePerMinute,
    parallel: request.parallel ?? linkDefaults.parallel,
    askEachRun: request.askEachRun ?? false,
    lifeSeconds: request.lifeSeconds ?? linkDefaults.lifeSeconds,
    inputs: request.inputs ?? {},
  };
}

/** Does ahead the slow part of judging a link to this tool. */
export async function surveyTool(toolbox: Toolbox, tool: Tool, rules: InputRules | undefined): Promise<void> {
  await toolbox.survey(tool);
  // Starting its server may have given the tool a new description.
  await prepareInputs(toolbox.find(tool.id) ?? tool, rules);
}

export function refuseUnshareable(tool: Tool): void {
  if (!tool.shareable) throw new Refusal('not_shareable', `${tool.id} cannot be shared. ${tool.reason}`);
}

/** A hold with paths is a question, which the link waits for. Any other means that nothing can confine the server. */
export function refuseUnconfinable(hold: ConfinementHold | undefined): void {
  if (hold && !('paths' in hold)) throw new Refusal('not_shareable', hold.message, { data: { reason: hold.reason } });
}

/** `earlier` are the rules of the link that is being edited. */
export function refuseUnfitRules(tool: Tool, rules: InputRules, earlier: InputRules = {}): void {
  const problems = [...compileInputs(tool, rules).problems, ...missingFolders(rules), ...refusedHosts(rules, earlier)];
  if (problems.length === 0) return;
  const fields = problems.map(({ pointer, code, message }) => ({ pointer, keyword: code, message }));
  throw new Refusal('invalid_input', problems.map(({ message }) => message).join(' '), { fields });
}

export function refuseUnconfirmed({ id, server, risk, fingerprint }: Tool, confirmation: string | undefined): void {
  if (risk === 'read-only' || confirmation === fingerprint) return;
  const lead = server.startsWith('hermes-plugin:') ? `${reachSentence({ kind: 'hermes' })} ` : '';
  const message = `${lead}${id} is not marked read-only, so guests may change data, send messages or spend money with it.`;
  throw new Refusal('confirmation_required', message, { data: { fingerprint } });
}

/** Descriptions are written for models, often at length. Guests get the first sentences that fit. */
function summaryOf(description: string): string {
  const paragraph = (description.trim().split(/\n\s*\n/, 1)[0] as string)
    .slice(0, 4 * SUMMARY_LENGTH)
    .replace(/\s+/g, ' ');
  // The first use of a segmenter loads its rules, which takes 15 ms.
  if (paragraph.length <= SUMMARY_LENGTH) return paragraph.trim();
  const sentences = [...new Intl.Segmenter('en', { granularity: 'sentence' }).segment(paragraph)];
  const fitting = sentences.filter(({ index, segment }) => index + segment.length <= SUMMARY_LENGTH);
  return (
    fitting
      .map(({ segment }) => segment)
      .join('')
      .trim() || shorten(paragraph, SUMMARY_LENGTH)
  );
}

function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/\p{Surrogate}$/u, '')}…`;
}
