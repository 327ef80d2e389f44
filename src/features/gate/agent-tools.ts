import { z } from 'zod';
import type { Agent } from '../../platform/agents/agents.ts';
import type { Approval } from '../../platform/approvals/contract/approvals.ts';
import type { ApprovalRequests } from '../../platform/approvals/requests.ts';
import { type AgentTool, agentTool, dataResult } from '../../platform/calls/agent-tool.ts';
import type { GuardedCall } from '../../platform/calls/guard.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import type { JsonObject } from '../../platform/contract/json.ts';
import { limits } from '../../platform/contract/limits.ts';

export type CallAction = { tool: string; arguments: JsonObject };
/** Words alone. No call ever looks for an approval of this kind. */
export type StatementAction = { statement: string };

export interface GateToolsOptions {
  calls: ApprovalRequests<CallAction>;
  statements: ApprovalRequests<StatementAction>;
  patterns(): readonly string[];
  toolCalled(name: string, agent: Agent): GuardedCall['tool'];
  isGated(tool: GuardedCall['tool']): boolean;
}

const CHALLENGES_LISTED = 20;

export function gateTools({ calls, statements, patterns, toolCalled, isGated }: GateToolsOptions): AgentTool[] {
  function refuseUnlessOwn(id: string, agent: Agent): void {
    if ((calls.find(id) ?? statements.find(id))?.asker.id !== agent.id) {
      throw new Refusal('not_found', `There is no request with the id ${id}.`);
    }
  }

  return [
    agentTool({
      name: 'gate_challenge',
      description:
        'Asks the owner to approve an action. Give tool and arguments to bind the approval to that exact call, which it then allows once. Without them it allows no call. Follow with gate_verify.',
      input: z
        .strictObject({
          action: z.string().trim().min(1).max(2000).describe('What you want to do, in plain words.'),
          tool: z.string().min(1).max(200).optional().describe('The name that you call the tool by.'),
          arguments: z.record(z.string(), z.unknown()).optional(),
        })
        .refine(({ tool, arguments: args }) => tool !== undefined || !args, 'Arguments need a tool.'),
      async run({ action, tool, arguments: args = {} }, { agent }) {
        const challenge = await (tool
          ? calls.ask({
              asker: agent,
              action: { tool: toolCalled(tool, agent).name, arguments: args as JsonObject },
              words: action,
            })
          : statements.ask({ asker: agent, action: { statement: action } }));
        return dataResult(viewOf(challenge));
      },
    }),
    agentTool({
      name: 'gate_verify',
      description:
        "Waits for the owner's answer to a challenge. Go on only if approved is true. Verifying uses up the approval, unless it is bound to a gated tool, whose call does.",
      input: z.strictObject({
        challenge_id: z.string(),
        wait_seconds: z.number().min(0).max(limits.agentWaitSeconds).default(0),
      }),
      async run({ challenge_id, wait_seconds }, { agent, signal }) {
        refuseUnlessOwn(challenge_id, agent);
        const answer = await calls.answerTo(challenge_id, { milliseconds: wait_seconds * 1000, signal });
        const view = viewOf(answer);
        // The call of a tool that is not gated never comes for its approval, which would stay good for more calls.
        const callSpendsIt = view.bound && isGated(toolCalled(answer.action.tool, agent));
        const approved = view.status === 'approved' && (callSpendsIt || (await calls.spend(challenge_id)));
        return dataResult({ ...view, approved });
      },
    }),
    agentTool({
      name: 'gate_status',
      description: 'Lists the tools that need an approval for each call, and your latest challenges.',
      input: z.object({}),
      readOnly: true,
      run: (_input, { agent }) =>
        dataResult({
          gated_tools: patterns(),
          challenges: [calls, statements].flatMap((requests) =>
            requests.ofAsker(agent.id, CHALLENGES_LISTED).map(viewOf),
          ),
        }),
    }),
  ];
}

function viewOf({ id, kind, state, spent, expiresAt }: Approval): {
  challenge_id: string;
  bound: boolean;
  status: Approval['state'] | 'spent' | 'expired';
  expires_at: string;
} {
  const use = spent ? 'spent' : expiresAt <= Date.now() ? 'expired' : 'approved';
  return {
    challenge_id: id,
    bound: kind === 'call',
    status: state === 'approved' ? use : state,
    expires_at: new Date(expiresAt).toISOString(),
  };
}
