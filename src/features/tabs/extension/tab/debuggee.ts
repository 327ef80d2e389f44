import type { Protocol } from 'devtools-protocol';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import { messageOf, Refusal } from '../../../../platform/contract/errors.ts';
import { tabLimits } from '../../contract/tabs.ts';

type Methods = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;
/** A frame in another process has a session of its own. The tab's has no id. */
export type SessionId = string | undefined;

export class DialogOpen extends Error {}

/** One tab over the DevTools protocol. No call hangs: a dialog, a detach or the time limit ends it. */
export class Debuggee {
  dialog: Protocol.Page.JavascriptDialogOpeningEvent | undefined;
  readonly #listeners = new Map<string, ((params: never, session: SessionId) => void)[]>();
  readonly #interrupts = new Set<(error: Error) => void>();
  readonly #watchers = new Set<() => void>();

  /** The sessions of dedicated workers, by address. */
  readonly workers = new Map<string, string>();

  constructor(readonly tabId: number) {
    this.on('Target.attachedToTarget', ({ sessionId, targetInfo: { type, url } }) => {
      if (type === 'worker') this.workers.set(url, sessionId);
    });
    this.on('Target.detachedFromTarget', ({ sessionId }) => {
      for (const [url, session] of this.workers) if (session === sessionId) this.workers.delete(url);
    });
    this.on('Page.javascriptDialogOpening', (dialog) => {
      this.dialog = dialog;
      this.interrupt(new DialogOpen());
    });
    this.on('Page.javascriptDialogClosed', () => {
      this.dialog = undefined;
    });
  }

  async attach(): Promise<void> {
    // An attachment outlives the worker that made it, but what it had reported does not.
    await this.detach();
    await chrome.debugger.attach({ tabId: this.tabId }, '1.3').catch(explain);
  }

  detach(): Promise<void> {
    return chrome.debugger.detach({ tabId: this.tabId }).catch(() => {});
  }

  on<Name extends keyof Events>(name: Name, listener: (params: Events[Name][0], session: SessionId) => void): void {
    this.#listeners.set(name, [...(this.#listeners.get(name) ?? []), listener]);
  }

  receive(name: string, params: unknown, session: SessionId): void {
    for (const listener of this.#listeners.get(name) ?? []) listener(params as never, session);
    for (const watcher of this.#watchers) watcher();
  }

  send<Method extends keyof Methods>(
    method: Method,
    params?: Methods[Method]['paramsType'][0],
    session?: SessionId,
  ): Promise<Methods[Method]['returnType']> {
    if (this.dialog) return Promise.reject(new DialogOpen());
    return this.within(tabLimits.commandSeconds, this.sendRegardless(method, params, session));
  }

  /** With no time limit, and even while a dialog is open. */
  sendRegardless<Method extends keyof Methods>(
    method: Method,
    params?: Methods[Method]['paramsType'][0],
    sessionId?: SessionId,
  ): Promise<Methods[Method]['returnType']> {
    return chrome.debugger.sendCommand({ tabId: this.tabId, sessionId }, method, { ...params }).catch(explain) as never;
  }

  within<T>(seconds: number, work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const message =
        'The page does not answer. It is frozen, still loading, or shows a dialog that only its owner can close.';
      const timer = setTimeout(() => fail(new Refusal('too_slow', message)), seconds * 1000);
      const end = (): void => {
        clearTimeout(timer);
        this.#interrupts.delete(fail);
      };
      const fail = (error: Error): void => {
        end();
        reject(error);
      };
      this.#interrupts.add(fail);
      work.then(resolve, reject).finally(end);
    });
  }

  /** Waits for events to make `isTrue` true, and says whether they did in time. */
  async until(seconds: number, isTrue: () => boolean): Promise<boolean> {
    if (this.dialog) throw new DialogOpen();
    if (isTrue()) return true;
    let watcher = (): void => {};
    const met = new Promise<void>((resolve) => {
      watcher = () => isTrue() && resolve();
    });
    this.#watchers.add(watcher);
    try {
      await this.within(seconds, met);
      return true;
    } catch (error) {
      if (error instanceof Refusal && error.code === 'too_slow') return false;
      throw error;
    } finally {
      this.#watchers.delete(watcher);
    }
  }

  interrupt(error: Error): void {
    for (const fail of this.#interrupts) fail(error);
  }
}

export const lostTab = (): Refusal =>
  new Refusal(
    'tool_unavailable',
    "The browser took the tab away meanwhile: it closed, or shows a browser page or another extension's frame, such as a password manager's menu.",
  );

/** The document that a call was meant for has been replaced, so the call did not run or its answer is lost. */
export class PageChanged extends Refusal {
  constructor() {
    super('conflict', 'The page changed meanwhile. Read it again.');
  }
}

function explain(error: unknown): never {
  const message = messageOf(error);
  if (/different extension/.test(message)) {
    const cause =
      'Another extension, such as a password manager, shows a frame in this tab, and the browser keeps agents out meanwhile.';
    throw new Refusal('tool_unavailable', `${cause} Try again once it has closed.`);
  }
  if (/Detached while|not attached|No tab with/.test(message)) throw lostTab();
  if (/context|navigated or closed|No frame|given id/i.test(message)) throw new PageChanged();
  throw new Refusal('tool_unavailable', `The browser refused: ${message}`);
}
