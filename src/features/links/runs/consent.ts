import type { Asker } from '../../../platform/approvals/contract/approvals.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { Json } from '../../../platform/contract/json.ts';
import { limits } from '../../../platform/contract/limits.ts';
import type { Platform } from '../../../platform/platform.ts';
import type { LinkRow } from '../links/link-table.ts';
import type { LiveRun } from './live-run.ts';

type RunAction = { tool: string; link: string; input: Json; run: number };

/** The owner's say on each run of a link that is set to ask. */
export interface Consent {
  /** Before the run is charged. */
  refuseIfCannotAsk(link: LinkRow, inputCharacters: number): void;
  /** Stops the run unless the owner approves it. Resolves to the approval's id, and never rejects. */
  seek(run: LiveRun, seq: number, input: unknown): Promise<string | undefined>;
  /** Records that an approved run was not sent. */
  fail(approvalId: string, reason: string): Promise<void>;
}

export function createConsent(platform: Platform<'approvals'>): Consent {
  const requests = platform.approvals.of<RunAction>({
    name: 'run',
    title: ({ tool }) => `Let a guest run ${tool} once`,
    unsaved: ['input'],
  });
  const askerOf = ({ id, holder, title }: LinkRow): Asker => ({ id, name: holder ?? title });

  return {
    refuseIfCannotAsk: (link, inputCharacters) => requests.refuseIfFull(link.id, inputCharacters),
    fail: requests.fail,
    async seek(run, seq, input) {
      const { link, signal } = run;
      const action = { tool: link.toolId, link: link.title, input: input as Json, run: seq };
      try {
        const request = { asker: askerOf(link), action, lifeSeconds: limits.runSeconds };
        return (await requests.require(request, { milliseconds: limits.runSeconds * 1000, signal })).id;
      } catch (error) {
        const refusal = error instanceof Refusal ? error : undefined;
        run.stop(refusal?.code === 'denied' || refusal?.code === 'unanswered' ? refusal.code : 'tool_unavailable');
        const approvalId = refusal?.details.data?.approvalId;
        // The next start withdraws it, if this cannot.
        if (approvalId) await requests.withdraw(approvalId as string).catch(() => {});
        return undefined;
      }
    },
  };
}
