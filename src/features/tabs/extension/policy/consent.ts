import { Refusal } from '../../../../platform/contract/errors.ts';
import { allowsSite, ruleLimits } from '../../contract/rules.ts';
import { siteOf, webAddress } from '../../contract/sites.ts';
import type { Ending, Questions } from './questions.ts';
import type { Question } from './requests.ts';
import type { RuleBook } from './rule-book.ts';
import { Stored } from './stored.ts';
import type { SiteRequest } from './types.ts';

type SiteQuestion = Extract<Question, { kind: 'site' }>;

/** An approval of one site in one tab. With no tab yet, it goes to the first in which that agent uses it. */
interface TabGrant {
  site: string;
  tabId: number | null;
  agentId?: string;
}

interface Declined {
  site: string;
  agentId: string;
  until: number;
}

/** Decides whether an agent may act on a site, and asks the owner when nothing says so. */
export class Consent {
  readonly ready: Promise<unknown>;
  readonly #grants = new Stored<TabGrant[]>('session', 'tabGrants', []);
  readonly #declined = new Stored<Declined[]>('session', 'declinedSites', []);
  readonly #book: RuleBook;
  readonly #questions: Questions;
  readonly #forbids: (url: string) => string | undefined;

  constructor(book: RuleBook, questions: Questions, forbids: (url: string) => string | undefined) {
    this.#book = book;
    this.#questions = questions;
    this.#forbids = forbids;
    this.ready = Promise.all([this.#grants.ready, this.#declined.ready]);
    questions.onEnded((question, ending) => question.kind === 'site' && this.#record(question, ending));
    book.onChange(() => this.#withdraw(({ site }) => this.#isSettled(site)));
  }

  async require(request: SiteRequest): Promise<void> {
    const url = webAddress(request.url);
    if (!url) throw new Refusal('forbidden', 'This page belongs to no site, so it can only be read.');
    const site = siteOf(url);
    let patience: AbortSignal | undefined;
    // Asked afresh after each answer, which may have been for another tab, or overtaken by a change of the rules.
    while (!this.#decide(request, site)) {
      patience ??= AbortSignal.any([request.signal, AbortSignal.timeout(ruleLimits.consentSeconds * 1000)]);
      const ending = !patience.aborted && (await this.#questions.ending(this.#questionFor(request, site), patience));
      if (ending && ending !== 'expired' && (ending !== 'withdrawn' || this.#isSettled(site))) continue;
      throw new Refusal(
        'unanswered',
        `The owner has not allowed ${site} yet, and nothing was done. Ask them to answer in the browser, then try again: a late answer counts.`,
      );
    }
  }

  grant(tabId: number, address: string): void {
    const url = webAddress(address);
    if (url) void this.#grants.set([...this.#grants.value, { tabId, site: siteOf(url) }]);
  }

  release(tabId: number): void {
    void this.#grants.set(this.#grants.value.filter((grant) => grant.tabId !== tabId));
    this.#withdraw((question) => question.tabId === tabId);
  }

  /** Throws for a no. False if the owner must be asked. */
  #decide({ agent, tabId }: SiteRequest, site: string): boolean {
    const refusal = this.#refusalFor(site);
    if (refusal) throw new Refusal('forbidden', refusal);
    if (this.#isAllowed(site)) return true;

    const grants = this.#grants.value;
    if (grants.some((grant) => grant.site === site && grant.tabId === tabId)) return true;
    const unspent = grants.find((grant) => grant.site === site && grant.tabId === null && grant.agentId === agent.id);
    if (unspent && tabId !== undefined) {
      void this.#grants.set(grants.map((grant) => (grant === unspent ? { site, tabId } : grant)));
    }
    if (unspent) return true;

    const now = Date.now();
    if (this.#declined.value.some((each) => each.site === site && each.agentId === agent.id && each.until > now)) {
      throw new Refusal('denied', `The owner declined ${site}. Do not try it again unless they ask you to.`);
    }
    return false;
  }

  #refusalFor(site: string): string | undefined {
    return this.#book.rules.enabled ? this.#forbids(site) : 'The owner has switched lent tabs off.';
  }

  #isAllowed(site: string): boolean {
    return allowsSite(this.#book.rules, site, Date.now());
  }

  #isSettled(site: string): boolean {
    return this.#refusalFor(site) !== undefined || this.#isAllowed(site);
  }

  /** An agent that tries again joins the question that is open. */
  #questionFor({ agent, tabId, summary }: SiteRequest, site: string): Question {
    const open = this.#open().filter((question) => question.agent.id === agent.id);
    const same = open.find((question) => question.site === site);
    if (same) return same;
    if (open.length >= ruleLimits.questionsPerAgent) {
      throw new Refusal('busy', `The owner has ${open.length} of your questions to answer first.`);
    }
    return this.#questions.ask(
      { kind: 'site', agent, site, tabId: tabId ?? null, summary: summary?.slice(0, ruleLimits.summaryCharacters) },
      ruleLimits.questionSeconds,
    );
  }

  #record({ agent, site, tabId }: SiteQuestion, ending: Ending): Promise<void> | undefined {
    if (ending === 'allow') return this.#grants.set([...this.#grants.value, { site, tabId, agentId: agent.id }]);
    if (ending === 'session' || ending === 'always') return this.#book.apply({ sites: { [site]: ending } });
    if (ending !== 'decline') return undefined;
    const now = Date.now();
    const declined = { site, agentId: agent.id, until: now + ruleLimits.declinedSeconds * 1000 };
    return this.#declined.set([...this.#declined.value.filter(({ until }) => until > now), declined]);
  }

  #open(): SiteQuestion[] {
    return this.#questions.list().filter((question) => question.kind === 'site');
  }

  #withdraw(isMoot: (question: SiteQuestion) => boolean): void {
    for (const { id } of this.#open().filter(isMoot)) void this.#questions.end(id, 'withdrawn');
  }
}
