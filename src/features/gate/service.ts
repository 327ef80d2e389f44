import type { Agent } from '../../platform/agents/agents.ts';
import type { GuardedCall, Ruling } from '../../platform/calls/guard.ts';
import { limits } from '../../platform/contract/limits.ts';
import { openNameList } from '../../platform/doors/name-list.ts';
import type { Feature } from '../../platform/feature.ts';
import type { Platform } from '../../platform/platform.ts';
import { type CallAction, gateTools, type StatementAction } from './agent-tools.ts';
import { gatedTools } from './contract/routes.ts';
import { matches } from './pattern.ts';

export function createFeature(platform: Platform<'approvals' | 'calls'>): Feature {
  const gated = openNameList(platform, gatedTools);
  const calls = platform.approvals.of<CallAction>({
    name: 'call',
    title: ({ tool }) => `Call ${tool} once`,
    // Arguments can hold anything, secrets included.
    unsaved: ['arguments'],
  });
  const statements = platform.approvals.of<StatementAction>({
    name: 'statement',
    title: () => 'Agree to an action described in words',
  });

  function isGated({ name, id = name, longNames = [] }: GuardedCall['tool']): boolean {
    return gated.names().some((pattern) => [name, id, ...longNames].some((each) => matches(pattern, each)));
  }

  async function approved({ agent, tool, asked, signal }: GuardedCall): Promise<Ruling> {
    const request = { asker: agent, action: { tool: tool.name, arguments: asked } };
    const { id } = await calls.require(request, { milliseconds: limits.agentWaitSeconds * 1000, signal });
    return { note: id };
  }

  /** A model may know one of our tools by its id, or under its client's prefix, as in `mcp__sharelet__NAME`. */
  function toolCalled(given: string, agent: Agent): GuardedCall['tool'] {
    const bare = given.replace(/^(mcp[_.:/-]+)?sharelet[_.:/-]+/i, '');
    return (
      platform.calls.toolsOf(agent).find(({ name, id }) => name === given || name === bare || id === given) ?? {
        name: given,
      }
    );
  }

  const tools = gateTools({ calls, statements, patterns: gated.names, toolCalled, isGated });
  return {
    ownerRoutes: gated.routes,
    agentTools: () => tools,
    guards: [
      {
        id: 'gate',
        name: 'approval for each call',
        topics: ['gated-tools'],
        calls: () => ({ tools: gated.names(), seconds: limits.agentWaitSeconds + 10 }),
        // Gating the gate's own tools would only ask the owner whether the agent may ask.
        before: (call) =>
          isGated(call.tool) && !tools.some(({ name }) => name === call.tool.name) ? approved(call) : undefined,
        // The message could quote the arguments, which stay off the disk.
        refused: ({ code }, approvalId) => calls.fail(String(approvalId), `The call ended with the error ${code}.`),
      },
    ],
  };
}
