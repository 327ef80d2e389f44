import type { Platform } from '../../../platform/platform.ts';
import type { Setting } from '../../../platform/store/settings.ts';
import { defaultRules, type RulesReport, type TabRules } from '../contract/rules.ts';
import type { PairedBrowser } from '../contract/tabs.ts';

/** What each browser last said of its rules. A copy, for pages and for Hermes's guard: the browser decides. */
export class Reports {
  readonly #platform: Platform;
  readonly #saved: Setting<Record<string, RulesReport>>;
  #saving = Promise.resolve();

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#saved = platform.setting('tabs.rules', {});
  }

  all(): Record<string, RulesReport> {
    return this.#saved.get();
  }

  /** Also forgets the browsers that are no longer paired. */
  async save(browser: PairedBrowser, report: RulesReport, paired: PairedBrowser[], actor: string): Promise<void> {
    const { store, ledger, changes } = this.#platform;
    this.#saving = store.write(() => {
      const all = this.all();
      const facts = differences(all[browser.id]?.rules ?? defaultRules, report.rules);
      if (Object.keys(facts).length > 0) {
        ledger.record({ event: 'tab-rules.changed', actor, subject: browser.name, facts });
      }
      const kept = Object.entries(all).filter(([id]) => paired.some((each) => each.id === id));
      this.#saved.setInWrite({ ...Object.fromEntries(kept), [browser.id]: report });
    });
    await this.#saving;
    changes.emit('tabs');
  }

  /** Resolves once the reports so far are stored and announced. */
  saved(): Promise<void> {
    return this.#saving;
  }
}

function differences(before: TabRules, after: TabRules): Record<string, string | number | boolean> {
  const facts: Record<string, string | number | boolean> = {};
  for (const key of ['enabled', 'siteMode', 'allowAllUntil', 'guardsWebTools'] as const) {
    if (before[key] !== after[key]) facts[key] = after[key];
  }
  const sites = (rules: TabRules): string[] => Object.entries(rules.sites).map(([site, grant]) => `${site} (${grant})`);
  const lists: [string, string, (rules: TabRules) => string[]][] = [
    ['switchedOn', 'switchedOff', (rules) => rules.switches],
    ['allowed', 'noLongerAllowed', sites],
    ['blocked', 'unblocked', (rules) => rules.blockedSites],
  ];
  for (const [added, removed, of] of lists) {
    for (const [key, from, to] of [
      [added, before, after],
      [removed, after, before],
    ] as const) {
      const known = new Set(of(from));
      const fresh = of(to).filter((item) => !known.has(item));
      if (fresh.length > 0) facts[key] = fresh.join(', ');
    }
  }
  return facts;
}
