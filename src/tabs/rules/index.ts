import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { Core } from '../../core/core.ts';
import type { Origins } from '../../core/feature.ts';
import { loosensIf, loosensNothing } from '../../core/loosening.ts';
import { Refusal } from '../../protocol/errors.ts';
import type { RulesChange, RulesReport, RulesStatus } from '../../protocol/tab-rules.ts';
import { typedHostRule } from '../../protocol/tab-sites.ts';
import { tabLimits } from '../../protocol/tabs.ts';
import type { Browsers } from '../browsers.ts';
import type { BrowserPeer, Relay } from '../relay.ts';
import { OwnHosts } from './own-hosts.ts';
import { Reports } from './reports.ts';

const idSchema = z.object({ id: z.string() });
const hostSchema = z.object({ host: z.string() });
const hostsSchema = z.object({ hosts: z.string() });
const onSchema = z.object({ on: z.boolean() });

export interface Rules {
  status(): RulesStatus;
  reported(browserId: string, report: RulesReport): Promise<void>;
  prepare(): Promise<void>;
  start(origins: Origins): void;
  ownerRoutes(app: FastifyInstance): void;
  agentRoutes(app: FastifyInstance): void;
}

interface Surroundings {
  browsers: Browsers;
  relay(): Relay | undefined;
  /** Where guests reach this service now. A change is announced under the topic `reach`. */
  publicAddress(): string | undefined;
}

/** The service's part in the rules: it passes changes on, keeps a copy, and names the pages that are never lent. */
export function createRules(core: Core, { browsers, relay, publicAddress }: Surroundings): Rules {
  const reports = new Reports(core);
  const ownHosts = new OwnHosts(core);
  const guardsWebTools = core.setting('tabs.guardsWebTools', false);
  const told = new WeakMap<BrowserPeer, string>();
  let listeners: string[] = [];

  function status(): RulesStatus {
    const all = reports.all();
    return {
      browsers: browsers.list().map(({ id, name }) => ({
        id,
        name,
        connected: relay()?.connection(id) !== undefined,
        chosen: browsers.chosen() === id,
        ...all[id],
      })),
      ownHosts: ownHosts.list(),
      guardsWebTools: guardsWebTools.get(),
    };
  }

  /** Runs in the turn in which a browser connects, so the list is ahead of any command. */
  function tellOwnHosts(): void {
    const pages = [...listeners, publicAddress() ?? ''].flatMap((address) => typedHostRule(address) ?? []);
    const hosts = [...pages, ...ownHosts.list()];
    for (const { id } of browsers.list()) {
      const peer = relay()?.connection(id)?.peer;
      if (!peer || told.get(peer) === hosts.join()) continue;
      told.set(peer, hosts.join());
      peer.request('ownHosts', { hosts }).catch(() => told.delete(peer));
    }
  }

  const reported: Rules['reported'] = (id, report) => reports.save(browsers.get(id), report, browsers.list());

  async function change(id: string, wanted: RulesChange): Promise<RulesStatus> {
    const { name } = browsers.get(id);
    const peer = relay()?.connection(id)?.peer;
    if (!peer) throw new Refusal('tool_unavailable', `The browser "${name}" keeps its own rules. Start it first.`);
    await reported(id, await peer.request('changeRules', wanted, AbortSignal.timeout(tabLimits.commandSeconds * 1000)));
    return status();
  }

  return {
    status,
    reported,
    prepare: () => ownHosts.add(process.env.HERMES_TABS_OWN_HOSTS ?? '', 'owner'),
    start(origins) {
      listeners = Object.values(origins);
      for (const topic of ['tabs', 'reach']) core.changes.on(topic, tellOwnHosts);
      tellOwnHosts();
    },
    ownerRoutes(app) {
      app.get('/tabs/rules', status);
      // The browser checks the change, and keeps back whatever loosens until the owner confirms it there.
      app.post('/tabs/browsers/:id/rules', loosensNothing, ({ params, body }) =>
        change(idSchema.parse(params).id, body as RulesChange),
      );
      app.delete('/tabs/own-hosts', ({ query }) => ownHosts.remove(hostSchema.parse(query).host).then(status));
      const turnsOff = loosensIf(({ body }) => onSchema.safeParse(body).data?.on !== true);
      app.put('/tabs/guard-web-tools', turnsOff, async ({ body }) => {
        const { on } = onSchema.parse(body);
        await core.store.write(() => {
          guardsWebTools.setInWrite(on);
          core.ledger.record({
            event: 'tab-rules.changed',
            actor: 'owner',
            subject: 'Hermes',
            facts: { webTools: on },
          });
        });
        core.changes.emit('tabs');
        return status();
      });
    },
    agentRoutes(app) {
      app.post('/tabs/own-hosts', async ({ body, agent }) => {
        await ownHosts.add(hostsSchema.parse(body).hosts, agent.name);
        return {};
      });
    },
  };
}
