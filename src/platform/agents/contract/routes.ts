import { route, typed } from '../../contract/route.ts';
import { nameSchema } from '../../doors/name-list.ts';
import type { AgentRecord, AgentSetup } from './agents.ts';

export const agentRoutes = {
  list: route('GET', '/agents', { reply: typed<AgentRecord[]>(), topics: ['agents'] }),
  setup: route('GET', '/agent-setup', { reply: typed<AgentSetup>() }),
  revoke: route('POST', '/agents/:id/revoke', { reply: typed<AgentRecord[]>(), loosens: false }),
  restore: route('POST', '/agents/:id/restore', { reply: typed<AgentRecord[]>(), sentence: 'sign.agent.restore' }),
};

/** The groups of tools that are kept from agents. */
export const featuresOff = {
  list: route('GET', '/features-off', { reply: typed<string[]>(), topics: ['features-off'] }),
  add: route('POST', '/features-off/add', { body: nameSchema, reply: typed<string[]>(), loosens: false }),
  remove: route('POST', '/features-off/remove', {
    body: nameSchema,
    reply: typed<string[]>(),
    sentence: 'sign.feature.on',
  }),
};
