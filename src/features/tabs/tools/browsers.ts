import { z } from 'zod';
import type { Agent } from '../../../platform/agents/agents.ts';
import { type AgentTool, agentTool, dataResult } from '../../../platform/calls/agent-tool.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { Browsers } from '../browsers.ts';
import type { Connections } from '../connections.ts';
import { tabLimits } from '../contract/tabs.ts';

/** The tools by which an agent picks among the connected browsers. Each browser enforces its own settings. */
export function browserTools(browsers: Browsers, connections: Connections): AgentTool[] {
  function connected(agent: Agent) {
    return browsers.list().flatMap(({ id, name, platform }) => {
      const connection = connections.get(id);
      if (!connection) return [];
      const connectedAt = new Date(connection.connectedAt).toISOString();
      return { deviceId: id, name, platform, connectedAt, inUse: browsers.chosen(agent.id) === id };
    });
  }

  async function pick(agent: Agent, deviceId: string) {
    if (!connections.get(deviceId)) {
      throw new Refusal('not_found', `No browser with the deviceId ${deviceId} is connected.`);
    }
    await browsers.pick(agent.id, deviceId);
    return dataResult({ browsers: connected(agent) });
  }

  return [
    agentTool({
      name: 'list_connected_browsers',
      description: "List the owner's connected browsers, and which one you work in.",
      input: z.object({}),
      readOnly: true,
      run: (_input, { agent }) => dataResult({ browsers: connected(agent) }),
    }),
    agentTool({
      name: 'select_browser',
      description: 'Work in another connected browser. Tab ids belong to one browser.',
      input: z.object({ deviceId: z.string() }),
      run: ({ deviceId }, { agent }) => pick(agent, deviceId),
    }),
    agentTool({
      name: 'switch_browser',
      description: 'Ask in every connected browser, and work in the one where the owner answers first.',
      input: z.object({}),
      async run(_input, { agent, signal }) {
        const answered = new AbortController();
        const asking = AbortSignal.any([signal, answered.signal, AbortSignal.timeout(tabLimits.waitSeconds * 1000)]);
        const offers = connected(agent).map(async ({ deviceId }) =>
          (await connections.get(deviceId)?.peer.request('offer', { agent }, asking)) ? deviceId : Promise.reject(),
        );
        const deviceId = await Promise.any(offers).catch(() => undefined);
        answered.abort();
        if (!deviceId) throw new Refusal('unanswered', 'The owner picked no browser. Yours has not changed.');
        return pick(agent, deviceId);
      },
    }),
  ];
}
