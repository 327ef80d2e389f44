import { z } from 'zod';
import { Refusal } from '../../../platform/contract/errors.ts';
import { describedBy, loosensNothing } from '../../../platform/doors/loosening.ts';
import type { Feature } from '../../../platform/feature.ts';
import type { Platform } from '../../../platform/platform.ts';
import type { Browsers } from '../browsers.ts';
import type { RulesChange, RulesReport, RulesStatus } from '../contract/rules.ts';
import { typedHostRule } from '../contract/sites.ts';
import { tabLimits } from '../contract/tabs.ts';
import type { BrowserPeer, Relay } from '../relay.ts';
import { hermesGuards } from './hermes.ts';
import { OwnHosts } from './own-hosts.ts';
import { Reports } from './reports.ts';

const idSchema = z.object({ id: z.string() });
const hostSchema = z.object({ host: z.string() });
const hostsSchema = z.object({ hosts: z.string() });

export interface Rules extends Required<Pick<Feature, 'prepare' | 'start' | 'ownerRoutes' | 'agentRoutes' | 'hermes'>> {
  reported(browserId: string, report: RulesReport): Promise<void>;
}

interface Surroundings {
  browsers: Browsers;
  relay(): Relay | undefined;
  toolNames(): string[];
  /** Where guests reach this service now. A change is announced under the topic `reach`. */
  publicAddress(): string | undefined;
}

/** The service's part in the rules: it passes changes on, keeps a copy, and names the pages that are never lent. */
export function createRules(platform: Platform, { browsers, relay, toolNames, publicAddress }: Surroundings): Rules {
  const reports = new Reports(platform);
  const ownHosts = new OwnHosts(platform);
  const told = new WeakMap<BrowserPeer, string>();
  /** The agent whose change a browser is making. Any other change is the owner's. */
  const askers = new Map<string, string>();
  let listeners: string[] = [];

  function status(agentId?: string): RulesStatus {
    const all = reports.all();
    return {
      browsers: browsers.list().map(({ id, name }) => ({
        id,
        name,
        connected: relay()?.connection(id) !== undefined,
        chosen: browsers.chosen(agentId) === id,
        ...all[id],
      })),
      ownHosts: ownHosts.list(),
    };
  }

  function neverLent(): string[] {
    const pages = [...listeners, publicAddress() ?? ''].flatMap((address) => typedHostRule(address) ?? []);
    return [...pages, ...ownHosts.list()];
  }

  /** Runs in the turn in which a browser connects, so the list is ahead of any command. */
  function tellOwnHosts(): void {
    const hosts = neverLent();
    for (const { id } of browsers.list()) {
      const peer = relay()?.connection(id)?.peer;
      if (!peer || told.get(peer) === hosts.join()) continue;
      told.set(peer, hosts.join());
      peer.request('ownHosts', { hosts }).catch(() => told.delete(peer));
    }
  }

  const reported: Rules['reported'] = (id, report) =>
    reports.save(browsers.get(id), report, browsers.list(), askers.get(id) ?? 'owner');

  /** The browser checks the change, and keeps back whatever loosens until the owner confirms it there. */
  async function change(params: unknown, wanted: unknown, actor: string): Promise<void> {
    const { id, name } = browsers.get(idSchema.parse(params).id);
    const peer = relay()?.connection(id)?.peer;
    if (!peer) throw new Refusal('tool_unavailable', `The browser "${name}" keeps its own rules. Start it first.`);
    askers.set(id, actor);
    // Its report comes ahead of its answer.
    await peer
      .request('changeRules', wanted as RulesChange, AbortSignal.timeout(tabLimits.commandSeconds * 1000))
      .finally(() => askers.delete(id));
    await reports.saved();
  }

  return {
    reported,
    hermes: { guards: hermesGuards({ status, neverLent, toolNames }), topics: ['tabs'] },
    prepare: () => ownHosts.add(process.env.HERMES_TABS_OWN_HOSTS ?? '', 'owner'),
    start(origins) {
      listeners = Object.values(origins);
      for (const topic of ['tabs', 'reach']) platform.changes.on(topic, tellOwnHosts);
      tellOwnHosts();
    },
    ownerRoutes(app) {
      app.get('/tabs/rules', () => status());
      app.post('/tabs/browsers/:id/rules', loosensNothing, ({ params, body }) =>
        change(params, body, 'owner').then(() => status()),
      );
      const theHost = describedBy(({ query }) => hostSchema.parse(query));
      app.delete('/tabs/own-hosts', theHost, ({ query }) =>
        ownHosts.remove(hostSchema.parse(query).host).then(() => status()),
      );
    },
    // For Hermes Desktop, which holds no more than the agent's key.
    agentRoutes(app) {
      app.get('/tabs/rules', ({ agent }) => status(agent.id));
      app.post('/tabs/browsers/:id/rules', ({ params, body, agent }) =>
        change(params, body, agent.name).then(() => status(agent.id)),
      );
      app.post('/tabs/browsers/:id/choose', async ({ params, agent }) => {
        await browsers.pick(agent.id, idSchema.parse(params).id);
        return status(agent.id);
      });
      app.post('/tabs/own-hosts', async ({ body, agent }) => {
        await ownHosts.add(hostsSchema.parse(body).hosts, agent.name);
        return {};
      });
    },
  };
}
