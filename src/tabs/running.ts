import type { AgentTool } from '../core/agent-tool.ts';
import type { Core } from '../core/core.ts';
import type { Browsers } from './browsers.ts';
import { Relay } from './relay.ts';
import type { Rules } from './rules/index.ts';
import { browserTools } from './tools/browsers.ts';

/** All that is loaded only once a browser is paired, or about to be. */
export interface Running {
  relay: Relay;
  tools: AgentTool[];
}

export function run(core: Core, browsers: Browsers, rules: Rules): Running {
  const relay = new Relay(core, browsers, (id) => ({ ping() {}, rules: (report) => rules.reported(id, report) }));
  return { relay, tools: browserTools(browsers, relay) };
}
