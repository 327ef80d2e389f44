import { Refusal } from '../../../platform/contract/errors.ts';
import type { Handlers } from '../../../platform/contract/peer.ts';
import type { Commands, FromAgent, InTab } from '../contract/commands.ts';
import type { Loan, Loans } from './loans.ts';
import type { Indicator, Policy, Switch } from './policy/types.ts';
import type { Popups } from './popups.ts';

export type CommandsNamed<Name extends keyof Commands> = Pick<Handlers<Commands>, Name>;

/** The checks that stand between a command and a tab: the owner's rules, and whose loan it is. */
export class Gate {
  constructor(
    readonly policy: Policy,
    readonly indicator: Indicator,
    readonly loans: Loans,
    readonly popups: Popups,
  ) {}

  /** Refuses unless the master switch and these switches are on. */
  need(...switches: Switch[]): void {
    if (!this.policy.isEnabled()) throw new Refusal('forbidden', 'The owner has switched tabs off in this browser.');
    const off = switches.find((name) => !this.policy.isOn(name));
    if (off)
      throw new Refusal('forbidden', `The owner's safety level has "${off}" switched off.`, { data: { switch: off } });
  }

  refuseForbidden(url: string): void {
    const reason = this.policy.forbids(url);
    if (reason) throw new Refusal('forbidden', reason);
  }

  async loansOf({ agent }: FromAgent): Promise<Loan[]> {
    await this.loans.ready;
    this.need();
    return this.loans.within(agent);
  }

  /** Another agent's tab gets the same answer as one that does not exist. */
  async loanOf(params: InTab): Promise<Loan> {
    const loan = (await this.loansOf(params)).find(({ tabId }) => tabId === params.tabId);
    if (!loan || (loan.agent && loan.agent.id !== params.agent.id)) {
      throw new Refusal('not_found', `Tab ${params.tabId} is not lent to you. tabs_context lists those that are.`);
    }
    this.loans.claim(loan, params.agent);
    return loan;
  }
}
