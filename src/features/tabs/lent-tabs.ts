import { LOANS_SHOWN, type Loans } from '../../platform/overview/contract/overview.ts';
import type { Platform } from '../../platform/platform.ts';
import type { LoanEvent, TabLoan } from './contract/tabs.ts';

/** What each browser says it has lent, for the console and the ledger. The browsers decide. */
export class LentTabs {
  readonly #platform: Platform;
  readonly #byBrowser = new Map<string, TabLoan[]>();

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  async report(browserId: string, loans: TabLoan[], change: LoanEvent | undefined): Promise<void> {
    const { store, ledger, changes } = this.#platform;
    this.#byBrowser.set(browserId, loans);
    changes.emit('tabs');
    if (!change) return;
    const { event, loan } = change;
    const actor = event === 'tab.shared' ? 'owner' : event === 'tab.ended' ? 'service' : (loan.agent?.name as string);
    await store.write(() => ledger.record({ event, actor, subject: loan.site }));
  }

  summary(browserIds: string[]): Loans {
    const loans = browserIds.flatMap((id) => this.#byBrowser.get(id) ?? []);
    const newest = loans.slice(-LOANS_SHOWN).reverse();
    return {
      kind: 'tab',
      heading: 'Tabs',
      count: loans.length,
      newest: newest.map(({ site, agent }) => ({ name: site, holder: agent?.name, page: ['tabs'] })),
    };
  }
}
