/** Something that is lent now. */
export interface Loan {
  name: string;
  /** Who has it, where that is one person or agent. */
  holder?: string;
  /** Unix milliseconds. */
  until?: number;
  /** Where in the console it is managed: the parts of the address after `#/`. */
  page: string[];
}

/** All loans of one kind. `count` is the whole number, and `newest` may hold fewer. */
export interface Loans {
  /** Its heading in the console is `kind.<kind>` in the feature's `overview.json`. */
  kind: string;
  /** In English, for text that is not translated. */
  heading: string;
  count: number;
  newest: Loan[];
}

/** More than this many of a kind are left to that kind's own page. */
export const LOANS_SHOWN = 5;

export interface Overview {
  paused: boolean;
  loans: Loans[];
}

/** Something that is wrong, for `sharelet doctor`. */
export interface Finding {
  problem: string;
  remedy: string;
}
