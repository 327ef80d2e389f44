import { messageOf, Refusal } from '../../../../platform/contract/errors.ts';
import type { Handlers } from '../../../../platform/contract/peer.ts';
import { ruleLimits } from '../../contract/rules.ts';
import { coveringRule, webAddress } from '../../contract/sites.ts';
import type { RuleCalls } from '../../contract/wire.ts';
import type { ServicePeer } from '../connection.ts';
import { Consent } from './consent.ts';
import { OwnPages } from './own-pages.ts';
import { showQuestions } from './prompts.ts';
import { Questions } from './questions.ts';
import { RequestBlocker } from './request-blocker.ts';
import type { OwnerRequest } from './requests.ts';
import { RuleBook } from './rule-book.ts';
import type { Policy } from './types.ts';

export { createIndicator } from './indicator.ts';

export interface ServedPolicy extends Policy {
  /** What the service may ask. None of it loosens the rules. */
  handlers: Handlers<RuleCalls>;
  connected(peer: ServicePeer, address: string): void;
}

/** Call in the worker's first turn, as it adds listeners. */
export function createPolicy(): ServedPolicy {
  const questions = new Questions();
  const book = new RuleBook(questions);
  const consent = new Consent(book, questions, forbids);
  const ownPages = new OwnPages(() => ready.then(() => blocker.refresh()));
  const blocker = new RequestBlocker(() => [...ownPages.hostRules(), ...book.rules.blockedSites]);
  const ready: Promise<void> = Promise.all(
    [questions, book, consent, ownPages, blocker].map((part) => part.ready),
  ).then(() => {});
  let service: ServicePeer | undefined;

  function forbids(address: string): string | undefined {
    const url = webAddress(address);
    if (!url) return /^(data:|about:(blank|srcdoc)([?#]|$))/.test(address) ? undefined : 'Only web pages can be lent.';
    if (coveringRule(new Set(ownPages.hostRules()), url)) {
      return "Sharelet's own pages and the agent's own interface are never lent.";
    }
    const blocked = coveringRule(book.blockedSites, url);
    return blocked && `The owner has blocked ${blocked}.`;
  }

  // A report that is lost is made again at the next connection.
  const report = (): void => void service?.request('rules', book.report).catch(() => {});
  book.onChange(report);
  book.onChange(() => blocker.refresh());
  showQuestions(questions, ready);

  chrome.runtime.onMessage.addListener(({ policy }: { policy?: OwnerRequest }, _sender, reply) => {
    if (!policy) return false;
    ready
      .then(() => (policy.type === 'change' ? book.apply(policy.change) : questions.end(policy.id, policy.answer)))
      .then(
        () => reply(null),
        (error) => reply((error instanceof Refusal ? error : new Refusal('conflict', messageOf(error))).body),
      );
    return true;
  });

  return {
    ready,
    isEnabled: () => book.rules.enabled,
    isOn: (name) => book.rules.switches.includes(name),
    forbids,
    consent: (request) => consent.require(request),
    shared: (tabId, url) => consent.grant(tabId, url),
    blockRequests: (tabId, url) => blocker.add(tabId, url),
    released(tabId) {
      consent.release(tabId);
      void blocker.remove(tabId);
    },
    async offer(agent, signal) {
      await ready;
      const isOpen = questions.list().some((each) => each.kind === 'offer' && each.agent.id === agent.id);
      if (isOpen || !book.rules.enabled) return false;
      const question = questions.ask({ kind: 'offer', agent }, ruleLimits.confirmSeconds);
      const ending = await questions.ending(question, signal);
      await questions.end(question.id, 'withdrawn');
      return ending === 'allow';
    },
    handlers: {
      async changeRules(change) {
        await ready;
        await book.request(change);
      },
      async ownHosts({ hosts }) {
        await ready;
        await ownPages.setNamed(hosts);
      },
    },
    connected(peer, address) {
      service = peer;
      void ownPages.addConsole(address);
      void ready.then(report);
    },
  };
}
