import { z } from 'zod';
import { type AgentTool, agentTool, dataResult } from '../../platform/calls/agent-tool.ts';
import type { BellStatus } from './contract/bell.ts';

export function statusTool(bell: () => BellStatus): AgentTool {
  return agentTool({
    name: 'done_bell_status',
    description: "Says whether the owner's bell rings when a turn ends or Hermes waits for an approval, and how.",
    input: z.object({}),
    run() {
      const { muted, webhook, rings, failures } = bell();
      return dataResult({
        on_turn_end: !muted.includes('agent_done'),
        on_approval: !muted.includes('agent_waiting'),
        channels: (['desktop', 'sound', 'title', 'webhook'] as const).filter(
          (channel) => !muted.includes(channel) && (channel !== 'webhook' || webhook),
        ),
        failing: Object.entries(failures).flatMap(([channel, failure]) => (failure ? channel : [])),
        rings,
      });
    },
  });
}
