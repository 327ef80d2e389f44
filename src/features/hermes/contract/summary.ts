import type { Loan } from '../../../platform/overview/contract/overview.ts';

/** An agent can read it, so it holds no link's address and no holder's name. */
export interface HermesSummary {
  paused: boolean;
  waiting: { count: number; newest: { title: string }[] };
  loans: { kind: string; count: number; newest: Pick<Loan, 'name' | 'until'>[] }[];
}
