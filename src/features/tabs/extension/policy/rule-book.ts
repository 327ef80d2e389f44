import { Refusal } from '../../../../platform/contract/errors.ts';
import {
  type Confirmation,
  defaultRules,
  lastingRules,
  loosens,
  type RulesChange,
  type RulesReport,
  ruleLimits,
  type Step,
  type TabRules,
  withSteps,
} from '../../contract/rules.ts';
import { stepsOf } from '../../contract/steps.ts';
import type { Ending, Questions } from './questions.ts';
import { Stored } from './stored.ts';

const states: Partial<Record<Ending, Confirmation['state']>> = {
  allow: 'confirmed',
  expired: 'expired',
  withdrawn: 'withdrawn',
};

/** This browser's rules. Only the owner's hand in the browser loosens them. */
export class RuleBook {
  readonly ready: Promise<unknown>;
  readonly #lasting = new Stored<TabRules>('local', 'rules', defaultRules);
  readonly #current = new Stored<RulesReport | undefined>('session', 'report', undefined);
  readonly #questions: Questions;
  readonly #listeners = new Set<() => unknown>();
  #blockedSites: Set<string> | undefined;

  constructor(questions: Questions) {
    this.#questions = questions;
    // Saved at once, as the extension's pages read the report from there.
    this.ready = Promise.all([this.#lasting.ready, this.#current.ready]).then(() => this.#current.set(this.report));
    questions.onEnded(async (question, ending) => {
      if (question.kind !== 'loosening') return;
      await this.ready;
      const { id, steps } = question;
      const state = states[ending] ?? 'declined';
      await this.#save(state === 'confirmed' ? steps : [], { id, steps, endsAt: Date.now(), state });
    });
  }

  get report(): RulesReport {
    return this.#current.value ?? { rules: this.#lasting.value };
  }

  get rules(): TabRules {
    return this.report.rules;
  }

  get blockedSites(): ReadonlySet<string> {
    this.#blockedSites ??= new Set(this.rules.blockedSites);
    return this.#blockedSites;
  }

  /** A change counts as made once what the listener returns has resolved. */
  onChange(listener: () => unknown): void {
    this.#listeners.add(listener);
  }

  /** For a change that the owner made in this browser. */
  async apply(change: RulesChange): Promise<void> {
    if (change.withdraw) await this.#withdraw();
    const { confirmation } = this.report;
    await this.#save(this.#withinLimit(stepsOf(change)), confirmation?.state === 'waiting' ? confirmation : undefined);
  }

  /** For a change from anywhere else: what tightens holds at once, and the rest waits for the owner. */
  async request(change: RulesChange): Promise<void> {
    const steps = this.#withinLimit(stepsOf(change));
    if (change.withdraw) await this.#withdraw();
    const loosening = steps.filter((step) => loosens(step, this.rules));
    const tightening = steps.filter((step) => !loosens(step, this.rules));
    const { confirmation } = this.report;
    if (confirmation?.state === 'waiting') {
      await this.#save(tightening, confirmation);
      if (loosening.length === 0) return;
      throw new Refusal('conflict', 'Another change still waits for a confirmation in the browser.');
    }
    if (loosening.length === 0) return this.#save(tightening, change.withdraw ? confirmation : undefined);
    const { id, expiresAt } = this.#questions.ask({ kind: 'loosening', steps: loosening }, ruleLimits.confirmSeconds);
    await this.#save(tightening, { id, steps: loosening, endsAt: expiresAt, state: 'waiting' });
  }

  #withdraw(): Promise<void> {
    return this.#questions.end(this.report.confirmation?.id ?? '', 'withdrawn');
  }

  #withinLimit(steps: Step[]): Step[] {
    const { sites, blockedSites } = withSteps(this.rules, steps, Date.now());
    if (Math.max(Object.keys(sites).length, blockedSites.length) <= ruleLimits.sites) return steps;
    throw new Refusal('too_large', `A list holds at most ${ruleLimits.sites} sites.`);
  }

  async #save(steps: Step[], confirmation: Confirmation | undefined): Promise<void> {
    const rules = withSteps(this.rules, steps, Date.now());
    const saving = [this.#current.set({ rules, confirmation }), this.#lasting.set(lastingRules(rules))];
    this.#blockedSites = undefined;
    await Promise.all([...saving, ...[...this.#listeners].map((listener) => listener())]);
  }
}
