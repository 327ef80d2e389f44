import { z } from 'zod';
import type { AgentToolList } from '../../agents/contract/agents.ts';
import { route, typed } from '../../contract/route.ts';
import { callSchema, enrolmentSchema, listingSchema } from '../schemas.ts';

/** On the agent's door. */
export const door = {
  /** Takes no key. The service shows that it holds the door key before anyone sends it that key. */
  proof: route('GET', '/proof', { query: z.object({ challenge: z.string() }), reply: typed<{ proof: string }>() }),
  /** Takes the door key, and gives an agent its own. */
  enrol: route('POST', '/enrol', { body: enrolmentSchema, reply: typed<{ key: string }>() }),
  tools: route('GET', '/tools', { query: listingSchema, reply: typed<AgentToolList>() }),
  /** Answers with an MCP tool result, a refusal included. */
  call: route('POST', '/calls', { body: callSchema, reply: typed<object>() }),
};
