import { Refusal } from '../../../platform/contract/errors.ts';
import type { ActionResult, InTab } from '../contract/commands.ts';
import type { Gate } from './gate.ts';
import type { Loan } from './loans.ts';
import type { Switch } from './policy/types.ts';
import { DialogOpen, PageChanged } from './tab/debuggee.ts';
import { FRAME_SECONDS, type Frame, originOf } from './tab/frames.ts';
import type { Tab } from './tab/tab.ts';
import type { Worlds } from './tab/worlds.ts';

/** A turn of the page's event loop, in which a form that was submitted starts on its way. */
const NEXT_TURN = 'scheduler.postTask(() => {})';

/** Makes a command that works in a lent tab, and needs these switches on. Commands in one tab run one at a time. */
export function inTab<Params extends InTab, Result>(
  gate: Gate,
  switches: Switch[],
  work: (visit: Visit, params: Params) => Promise<Result>,
): (params: Params, signal: AbortSignal) => Promise<Result> {
  return async (params, signal) => {
    const loan = await gate.loanOf(params);
    return gate.loans.inTurn(loan, async () => {
      const visit = new Visit(gate, loan, params, switches, signal);
      try {
        if (!visit.tab.debuggee.dialog) await visit.tab.ready();
        return await work(visit, params);
      } catch (error) {
        throw error instanceof DialogOpen ? new Refusal('conflict', visit.dialogNote()) : error;
      }
    });
  };
}

/** Like `inTab`, for a command whose only result is what it led to. */
export function action<Params extends InTab>(
  gate: Gate,
  switches: Switch[],
  work: (visit: Visit, params: Params) => Promise<unknown>,
): (params: Params, signal: AbortSignal) => Promise<ActionResult> {
  return inTab(gate, switches, (visit, params) => work(visit, params).then(() => ({ notes: visit.notes })));
}

/** One command's stay in a tab. Every step asks the rules afresh, for the very frame that it touches. */
export class Visit {
  readonly tab: Tab;
  readonly notes: string[] = [];
  readonly #loan: Loan;
  readonly #params: InTab;
  readonly #switches: Switch[];
  readonly #signal: AbortSignal;
  readonly #agreed = new Set<string>();
  #shownIn: string | undefined;

  constructor(
    readonly gate: Gate,
    loan: Loan,
    params: InTab,
    switches: Switch[],
    signal: AbortSignal,
  ) {
    this.#loan = loan;
    this.#params = params;
    this.#switches = switches;
    this.#signal = signal;
    this.check();
    this.tab = gate.loans.tabOf(loan);
  }

  check(frame?: Frame): void {
    if (this.#signal.aborted) throw new Refusal('too_slow', 'The call was given up.');
    if (this.gate.loans.get(this.#loan.tabId) !== this.#loan)
      throw new Refusal('denied', 'The owner has taken this tab back, or it has closed.');
    this.gate.need(...this.#switches);
    for (let each = frame; each; each = each.parent) this.gate.refuseForbidden(each.url);
  }

  mayRead({ url }: Pick<Frame, 'url'>): boolean {
    return !this.gate.policy.forbids(url);
  }

  async top(): Promise<Frame> {
    const { activity, frames } = this.tab;
    if (!(await activity.arrived()) && activity.leaving)
      throw new Refusal('too_slow', 'The tab is still waiting for a page. Wait, or navigate elsewhere.');
    const top = await frames.top();
    this.check(top);
    if (top.failed) throw new Refusal('tool_unavailable', `${top.url} did not load. Navigate again.`);
    this.#show(top);
    return top;
  }

  /** The frames that may be read, from the top down. */
  async frames(): Promise<Frame[]> {
    const readable = (frame: Frame): Frame[] =>
      this.mayRead(frame) && !frame.failed ? [frame, ...frame.children.flatMap(readable)] : [];
    return readable(await this.top());
  }

  /** Calls our script in a frame. */
  readonly call: Worlds['call'] = async (frame, name, ...args) => {
    this.check(frame);
    const called = this.tab.worlds.call(frame, name, ...args);
    return frame.session ? this.tab.debuggee.within(FRAME_SECONDS, called) : called;
  };

  async frameOf(ref: string): Promise<Frame> {
    const [top, ...others] = (await this.frames()) as [Frame, ...Frame[]];
    if (others.length === 0 || (await this.call(top, 'holds', ref))) return top;
    return Promise.any(
      others.map(async (frame) => ((await this.call(frame, 'holds', ref)) ? frame : Promise.reject())),
    ).catch(() => top);
  }

  /** A frame that our script has named. One that it could not name might show anything. */
  childOf(parent: Frame, frameId: string | undefined): Frame {
    const child = parent.children.find(({ id }) => id === frameId);
    if (!child) throw new Refusal('conflict', 'A frame is there that has not loaded or does not answer.');
    this.check(child);
    return child;
  }

  /** Says whether it had to ask the rules, in which case the owner may have taken a while. */
  async consent(url: string): Promise<boolean> {
    this.gate.refuseForbidden(url);
    const site = originOf(url) === 'null' ? url : originOf(url);
    if (this.#agreed.has(site)) return false;
    const { agent, tabId, summary } = this.#params;
    await this.gate.policy.consent({ agent, tabId, url, summary, signal: this.#signal });
    this.#agreed.add(site);
    this.check();
    return true;
  }

  /** Finds where to act, with consent for that frame and the page. After any asking it looks again. */
  async aim<Aim extends { frame: Frame }>(find: () => Promise<Aim>): Promise<Aim> {
    for (;;) {
      if (await this.consent((await this.top()).url)) continue;
      const aim = await find();
      if (!(await this.consent(aim.frame.url)) && !this.tab.activity.leaving) return aim;
    }
  }

  /** Does something to the page, waits for what that sets off, and notes it. A dialog ends the wait. */
  async perform(work: () => Promise<unknown>): Promise<void> {
    const { activity, debuggee } = this.tab;
    // The browser's own file chooser would take the owner's focus. The owner gets it back afterwards.
    const catchChoosers = (enabled: boolean): void => {
      for (const session of this.tab.frames.sessions())
        debuggee.sendRegardless('Page.setInterceptFileChooserDialog', { enabled }, session).catch(() => {});
    };
    this.check();
    activity.begin();
    const popups = this.gate.popups.watch(this.tab.id);
    catchChoosers(true);
    try {
      await work();
      await this.#settle();
    } catch (error) {
      if (error instanceof DialogOpen) this.notes.push(this.dialogNote());
      else if (await this.isOpen()) throw error;
      else this.notes.push('The tab has closed.');
    } finally {
      catchChoosers(false);
      const opened = await popups(activity.windowsOpened > 0 && !debuggee.dialog);
      this.notes.push(...opened.map((tabId) => `A new tab opened, with tabId ${tabId}.`));
    }
  }

  /** In a busy page input overtakes other commands, and would open the browser's own file chooser. */
  async choosersCaught({ session }: Frame): Promise<void> {
    await this.tab.debuggee.send('Page.setInterceptFileChooserDialog', { enabled: true }, session);
  }

  isOpen(): Promise<boolean> {
    return chrome.tabs.get(this.tab.id).then(Boolean, () => false);
  }

  dialogNote(): string {
    const { dialog } = this.tab.debuggee;
    if (!dialog) return 'A dialog interrupted this, and has closed again.';
    const message = this.mayRead(dialog) ? `: ${JSON.stringify(dialog.message)}` : '';
    return `A dialog (${dialog.type}) is open${message}. Nothing else works in this tab until you call handle_dialog.`;
  }

  async #settle(): Promise<void> {
    const { activity, debuggee, frames, worlds } = this.tab;
    if (!activity.leaving) {
      const turn = debuggee.send('Runtime.evaluate', { expression: NEXT_TURN, awaitPromise: true, silent: true });
      await debuggee.within(1, turn).catch((error) => {
        if (!(error instanceof PageChanged) && error.code !== 'too_slow') throw error;
      });
    }
    if (!(await activity.settled())) this.notes.push('The page is still loading.');
    if (activity.leaving || !(activity.navigated || activity.chooser)) return;
    const top = await frames.top();
    const reason = this.gate.policy.forbids(top.url);
    if (reason) return void this.notes.push(`The tab is now on a page that you may not read. ${reason}`);
    if (activity.navigated) this.notes.push(top.failed ? `${top.url} did not load.` : `The tab is now at ${top.url}`);
    this.#show(top);
    const { frameId, backendNodeId } = activity.chooser ?? {};
    const asker = backendNodeId && (await this.frames()).find(({ id }) => id === frameId);
    if (asker)
      this.notes.push(
        `The page asks for a file. Call file_upload with ${await worlds.chooserRef(asker, backendNodeId)}.`,
      );
  }

  #show(top: Frame): void {
    const document = top.context?.uniqueId ?? top.url;
    if (this.#shownIn === document) return;
    this.#shownIn = document;
    this.gate.loans.moved(this.#loan, top.url);
    this.gate.indicator.show(this.tab, this.#params.agent, this.#params.summary);
  }
}
