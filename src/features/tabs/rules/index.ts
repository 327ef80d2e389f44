import { Refusal } from '../../../platform/contract/errors.ts';
import { serve } from '../../../platform/doors/serve.ts';
import type { Feature } from '../../../platform/feature.ts';
import type { Platform } from '../../../platform/platform.ts';
import type { Browsers } from '../browsers.ts';
import type { BrowserPeer, Connections } from '../connections.ts';
import { agentRoutes, ownerRoutes } from '../contract/routes.ts';
import type { RulesChange, RulesReport, RulesStatus } from '../contract/rules.ts';
import { typedHostRule } from '../contract/sites.ts';
import { tabLimits } from '../contract/tabs.ts';
import { hermesGuards } from './hermes.ts';
import { OwnHosts } from './own-hosts.ts';
import { Reports } from './reports.ts';

export interface Rules extends Required<Pick<Feature, 'prepare' | 'start' | 'ownerRoutes' | 'agentRoutes' | 'guards'>> {
  /** Stores what a browser says its rules now are. */
  reported(browserId: string, report: RulesReport): Promise<void>;
}

interface RulesOptions {
  browsers: Browsers;
  connections: Connections;
  toolNames(): string[];
}

/** The service's part in the rules: it passes changes on, keeps a copy, and names the pages that are never lent. */
export function createRules(
  platform: Platform<'address' | 'hermes'>,
  { browsers, connections, toolNames }: RulesOptions,
): Rules {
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
        connected: connections.get(id) !== undefined,
        chosen: browsers.chosen(agentId) === id,
        ...all[id],
      })),
      ownHosts: ownHosts.list(),
    };
  }

  function neverLent(): string[] {
    const pages = [...listeners, platform.address.status().linkBase ?? ''].flatMap(
      (address) => typedHostRule(address) ?? [],
    );
    return [...pages, ...ownHosts.list()];
  }

  /** Runs in the turn in which a browser connects, so the list is ahead of any command. */
  function tellOwnHosts(): void {
    const hosts = neverLent();
    for (const { id } of browsers.list()) {
      const peer = connections.get(id)?.peer;
      if (!peer || told.get(peer) === hosts.join()) continue;
      told.set(peer, hosts.join());
      peer.request('ownHosts', { hosts }).catch(() => told.delete(peer));
    }
  }

  const reported: Rules['reported'] = (id, report) =>
    reports.save(browsers.get(id), report, browsers.list(), askers.get(id) ?? 'owner');

  /** The browser checks the change, and keeps back whatever loosens until the owner confirms it there. */
  async function change(id: string, wanted: RulesChange, actor: string): Promise<void> {
    const { name } = browsers.get(id);
    const peer = connections.get(id)?.peer;
    if (!peer) throw new Refusal('tool_unavailable', `The browser "${name}" keeps its own rules. Start it first.`);
    askers.set(id, actor);
    // Its report comes ahead of its answer.
    await peer
      .request('changeRules', wanted, AbortSignal.timeout(tabLimits.commandSeconds * 1000))
      .finally(() => askers.delete(id));
    await reports.saved();
  }

  return {
    reported,
    guards: hermesGuards({ status, neverLent, toolNames, ownHosts, processes: platform.hermes.processes }),
    prepare: () => ownHosts.add(process.env.HERMES_TABS_OWN_HOSTS ?? '', 'owner'),
    start(origins) {
      listeners = Object.values(origins);
      for (const topic of ['tabs', 'reach']) platform.changes.on(topic, tellOwnHosts);
      tellOwnHosts();
    },
    ownerRoutes(app) {
      serve(app, ownerRoutes.rules, () => status());
      serve(app, ownerRoutes.changeRules, ({ params, body }) => change(params.id, body, 'owner').then(() => status()));
      serve(app, ownerRoutes.removeOwnHost, ({ query }) => ownHosts.remove(query.host).then(() => status()), {
        describe: ({ query }) => query,
      });
    },
    agentRoutes(app) {
      serve(app, agentRoutes.rules, ({ request: { agent } }) => status(agent.id));
      serve(app, agentRoutes.changeRules, ({ params, body, request: { agent } }) =>
        change(params.id, body, agent.name).then(() => status(agent.id)),
      );
      serve(app, agentRoutes.choose, ({ params, request: { agent } }) =>
        browsers.pick(agent.id, params.id).then(() => status(agent.id)),
      );
      serve(app, agentRoutes.addOwnHosts, ({ body, request: { agent } }) =>
        ownHosts.add(body.hosts, agent.name).then(() => ({})),
      );
    },
  };
}
