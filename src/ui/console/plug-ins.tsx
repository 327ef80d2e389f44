import type { ComponentType } from 'preact';
import type { Approval } from '../../platform/approvals/contract/approvals.ts';
import type { Refusal } from '../../platform/contract/errors.ts';
import type { JsonObject } from '../../platform/contract/json.ts';

type NoProps = Record<never, never>;

/** A component whose code is fetched when it is first shown. */
export type Load<Props = NoProps> = () => Promise<ComponentType<Props>>;

export interface Page {
  /** The first part of the address: `#/<id>`. Its title is `nav.<id>` in `console.json`. */
  id: string;
  /** Its place in the navigation. The lowest is the home page. */
  order: number;
  load: Load;
}

/** The places on shared pages that features can fill, each with the props that it hands them. */
export interface Slots {
  /** On every page. For what renders nothing. */
  background: NoProps;
  settings: NoProps;
  agents: NoProps;
  /** At the foot of the Overview. */
  overview: NoProps;
  /** List items on the Overview, for what waits for the owner outside the inbox. */
  waiting: NoProps;
  /** What approving would do, above a request's entries. Approve is offered only once this has loaded. */
  request: { approval: Approval };
  /** The same on the signing page, which has no key to ask with. `effect` comes from the request's `ApprovalKind`. */
  signedRequest: { approval: Approval; effect: unknown };
  /** Links from a request, pending or settled, to the feature's own page. */
  requestLinks: { approval: Approval };
  /** A dialog that follows the owner's yes. */
  approved: { approval: Approval; onClose(): void };
}

export interface Filler<Props> {
  order: number;
  /** Where this says no, its code is not even fetched. */
  when?(props: Props): boolean;
  load: Load<Props>;
}

/** Shows some entries of a change or of a ledger entry in its own words. It must show all that it takes. */
export interface EntriesView {
  takes: string[];
  load: Load<{ entries: JsonObject }>;
}

/**
 * What a feature, or a part of the platform, adds to the console: the default export of its `console/index.ts`.
 * What the signing page needs too goes in `console/signing.ts`, so that this page is built without the rest.
 */
export interface PlugIn {
  pages?: Page[];
  slots?: { [Name in keyof Slots]?: Filler<Slots[Name]> };
  /** Entries that bind a request to what it is about, and tell a person nothing. They are folded away. */
  identifiers?: string[];
  /** Entries that are left out, since each title that goes with them says them. */
  inTitle?: string[];
  /** By the `sentence` of a route, or by the name of an event in the ledger. */
  entriesViews?: Record<string, EntriesView>;
  /** A refusal in the reader's language, if it is one of the feature's own. */
  explain?(refusal: Refusal): string | undefined;
}

let plugIns: PlugIn[] = [];

/** Call it before the first render. */
export function plugIn(all: PlugIn[]): void {
  plugIns = all;
}

/** What all plug-ins give for one purpose, as one list. */
export function gather<T>(pick: (plugIn: PlugIn) => T | T[] | undefined): T[] {
  return plugIns.flatMap((each) => pick(each) ?? []);
}

export const byOrder = (a: { order: number }, b: { order: number }): number => a.order - b.order;

export function pages(): Page[] {
  return gather((each) => each.pages).sort(byOrder);
}
