import { Refusal } from '../../../platform/contract/errors.ts';
import type { Json } from '../../../platform/contract/json.ts';
import type { HermesGuard } from '../../../platform/hermes/types.ts';
import type { RulesStatus, TabRules } from '../contract/rules.ts';
import { coveringRule, webAddress } from '../contract/sites.ts';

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
}

/** Both work from the browsers' last reports, so they hold while a browser is closed. */
export function hermesGuards({ status, neverLent, toolNames }: Sources): HermesGuard[] {
  const anyBrowser = (test: (rules: TabRules) => boolean): boolean =>
    status().browsers.some(({ rules }) => rules && test(rules));

  return [
    {
      name: 'lent tabs',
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
      name: 'blocked sites',
      calls: () => (anyBrowser(({ guardsWebTools }) => guardsWebTools) ? { tools: WEB_TOOLS } : undefined),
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
