import type { Guard } from '../../../platform/calls/guard.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { Json } from '../../../platform/contract/json.ts';
import type { HermesProcesses } from '../../../platform/hermes/types.ts';
import type { RulesStatus, TabRules } from '../contract/rules.ts';
import { coveringRule, webAddress } from '../contract/sites.ts';
import type { OwnHosts } from './own-hosts.ts';

/** Where `hermes dashboard` and the desktop app's backend listen, unless they are told otherwise. */
const DASHBOARD = 'localhost:9119';

/** These work while the master switch is off, so that the agent can move to another browser. */
const BROWSER_CHOICE = ['list_connected_browsers', 'select_browser', 'switch_browser'];

/** Hermes's own tools that take an address, or code that may hold one. */
const WEB_TOOLS = [
  'browser_navigate',
  'browser_exec',
  'browser_cdp',
  'browser_console',
  'web_extract',
  'vision_analyze',
  'video_analyze',
];

interface Sources {
  status(agentId?: string): RulesStatus;
  /** Host rules for Sharelet's own pages and the agents' own interfaces. */
  neverLent(): string[];
  toolNames(): string[];
  ownHosts: OwnHosts;
  processes: HermesProcesses;
}

/** They work from the browsers' last reports, so they hold while a browser is closed. */
export function hermesGuards({ status, neverLent, toolNames, ownHosts, processes }: Sources): Guard[] {
  const anyBrowser = (test: (rules: TabRules) => boolean): boolean =>
    status().browsers.some(({ rules }) => rules && test(rules));
  const webTools = (): string[] => (anyBrowser(({ guardsWebTools }) => guardsWebTools) ? WEB_TOOLS : []);
  /** The value of `HERMES_TABS_OWN_HOSTS` last taken from each process, so that a host which the owner removes stays so. */
  const taken = new Map<number, string | null>();

  return [
    {
      id: 'tabs-own-hosts',
      name: "Hermes's own hosts",
      onlyInHermes: true,
      topics: ['tabs'],
      calls: () =>
        status().browsers.length > 0 ? { tools: [...toolNames(), 'mcp__tabs__*', ...webTools()] } : undefined,
      // The service may have been started by someone else, without this profile's environment.
      async before({ agent, place: { process }, signal }) {
        const hosts = await processes.read('variable', 'HERMES_TABS_OWN_HOSTS', { process, signal });
        if (taken.get(process) !== hosts) await ownHosts.add(`${DASHBOARD},${hosts ?? ''}`, agent.name);
        taken.set(process, hosts);
        return undefined;
      },
    },
    {
      id: 'tabs-switch',
      name: 'lent tabs',
      onlyInHermes: true,
      calls() {
        if (!anyBrowser(({ enabled }) => !enabled)) return undefined;
        const names = toolNames().filter((name) => !BROWSER_CHOICE.includes(name));
        return { tools: names.flatMap((name) => [name, `mcp__tabs__${name}`]) };
      },
      before({ agent, isOurs }) {
        // Through `sharelet mcp` the caller is another agent, whose choice of browser is not known here.
        const candidates = status(agent.id).browsers.filter(({ chosen }) => chosen || !isOurs);
        if (candidates.length === 0 || candidates.some(({ rules }) => rules?.enabled !== false)) return undefined;
        throw new Refusal('forbidden', 'The owner has switched lent tabs off.');
      },
    },
    {
      id: 'tabs-blocked-sites',
      name: 'blocked sites',
      onlyInHermes: true,
      calls: () => ({ tools: webTools() }),
      before({ args }) {
        // Of every browser that asks for it, since the agent could pick the one that does not.
        const blocked = status().browsers.flatMap(({ rules }) => (rules?.guardsWebTools ? rules.blockedSites : []));
        const rules = new Set([...blocked, ...neverLent()]);
        for (const url of addressesIn(args)) {
          const rule = coveringRule(rules, url);
          if (rule) throw new Refusal('forbidden', `The owner has blocked ${rule}.`);
        }
        return undefined;
      },
    },
  ];
}

/** Each text as a whole address, and every run of characters in it that could be a host. */
function* addressesIn(value: Json): Iterable<URL> {
  if (value && typeof value === 'object') for (const each of Object.values(value)) yield* addressesIn(each);
  if (typeof value !== 'string') return;
  const whole = webAddress(value);
  if (whole) yield whole;
  // An address inside another's query counts too, and its slashes are often encoded.
  const text = value.replace(/%(2f|3a|3d|40)/gi, decodeURIComponent);
  for (const run of new Set(text.match(/(?:\[[\da-f:.]{2,45}\]|[\p{L}\p{M}\p{N}\p{Cf}%._。．｡-]+)(?::\d+)?/giu))) {
    // A bare number is an address to `URL`, and seldom to anyone else.
    const url = /^\d+$/.test(run) ? undefined : webAddress(`http://${run}`);
    if (url) yield url;
  }
}
