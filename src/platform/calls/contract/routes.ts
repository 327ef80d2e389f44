import type { AgentToolList } from '../../agents/contract/agents.ts';
import { route, typed } from '../../contract/route.ts';
import { callSchema, enrolmentSchema, listingSchema } from '../schemas.ts';

/** On the agent's door. */
export const door = {
  /** Takes the door key, and gives an agent its own. */
  enrol: route('POST', '/enrol', { body: enrolmentSchema, reply: typed<{ key: string }>() }),
  tools: route('GET', '/tools', { query: listingSchema, reply: typed<AgentToolList>() }),
  /** Answers with an MCP tool result, a refusal included. */
  call: route('POST', '/calls', { body: callSchema, reply: typed<object>() }),
};
