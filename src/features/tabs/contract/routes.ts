import { z } from 'zod';
import { route, typed } from '../../../platform/contract/route.ts';
import type { RulesStatus } from './rules.ts';
import { rulesChangeSchema } from './steps.ts';
import type { Pairing, TabsStatus } from './tabs.ts';

export const ownerRoutes = {
  status: route('GET', '/tabs', { reply: typed<TabsStatus>(), topics: ['tabs'] }),
  startPairing: route('POST', '/tabs/pairings', { reply: typed<Pairing>(), sentence: 'sign.pairBrowser' }),
  /** Moves every agent to this browser. */
  choose: route('POST', '/tabs/browsers/:id/choose', { reply: typed<TabsStatus>(), sentence: 'sign.chooseBrowser' }),
  unpair: route('DELETE', '/tabs/browsers/:id', { reply: typed<TabsStatus>(), loosens: false }),
  addUploadFolder: route('POST', '/tabs/upload-folders', {
    body: z.object({ folder: z.string() }),
    reply: typed<TabsStatus>(),
    sentence: 'sign.addUploadFolder',
  }),
  removeUploadFolder: route('DELETE', '/tabs/upload-folders', {
    query: z.object({ folder: z.string() }),
    reply: typed<TabsStatus>(),
    loosens: false,
  }),
  rules: route('GET', '/tabs/rules', { reply: typed<RulesStatus>(), topics: ['tabs'] }),
  /** Needs no passkey: the browser holds back whatever loosens until the owner confirms it there. */
  changeRules: route('POST', '/tabs/browsers/:id/rules', {
    body: rulesChangeSchema,
    reply: typed<RulesStatus>(),
    loosens: false,
  }),
  removeOwnHost: route('DELETE', '/tabs/own-hosts', {
    query: z.object({ host: z.string() }),
    reply: typed<RulesStatus>(),
    sentence: 'sign.removeOwnHost',
  }),
};

/** Hermes Desktop uses these too, since it holds only the agent's key. */
export const agentRoutes = {
  rules: route('GET', '/tabs/rules', { reply: typed<RulesStatus>() }),
  changeRules: route('POST', '/tabs/browsers/:id/rules', { body: rulesChangeSchema, reply: typed<RulesStatus>() }),
  /** Moves only this agent. */
  choose: route('POST', '/tabs/browsers/:id/choose', { reply: typed<RulesStatus>() }),
  /** Takes a value of `HERMES_TABS_OWN_HOSTS`. */
  addOwnHosts: route('POST', '/tabs/own-hosts', { body: z.object({ hosts: z.string() }), reply: typed<object>() }),
};
