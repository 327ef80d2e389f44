import type { Protocol } from 'devtools-protocol';
import { tabLimits } from '../../contract/tabs.ts';
import type { Debuggee } from './debuggee.ts';

/** How long an action waits for the requests and frames that it set off. */
const QUIET_SECONDS = 1;

/** What a tab has set off since the latest action began. */
export class Activity {
  topId = '';
  /** The top frame is on its way to another document, which has not replaced this one yet. */
  leaving = false;
  navigated = false;
  windowsOpened = 0;
  chooser: Protocol.Page.FileChooserOpenedEvent | undefined;
  dragged: Protocol.Input.DragData | undefined;
  readonly #debuggee: Debuggee;
  readonly #underWay = new Set<string>();
  #parsing = false;

  constructor(debuggee: Debuggee) {
    this.#debuggee = debuggee;
    debuggee.on('Page.frameRequestedNavigation', ({ frameId, disposition }) => {
      if (disposition === 'currentTab') this.#underWay.add(frameId);
      else this.windowsOpened ||= 1;
    });
    debuggee.on('Page.frameStartedNavigating', ({ frameId, navigationType }) => {
      this.#underWay.add(frameId);
      if (frameId === this.topId && !/sameDocument/i.test(navigationType)) this.leaving = true;
    });
    debuggee.on('Page.frameNavigated', ({ frame, type }) => {
      if (frame.parentId) return;
      this.#underWay.clear();
      this.#parsing = type === 'Navigation';
      if (this.#parsing) this.#underWay.add(frame.id);
      [this.topId, this.leaving, this.navigated] = [frame.id, false, true];
    });
    debuggee.on('Page.navigatedWithinDocument', ({ frameId }) => {
      if (!this.#parsing) this.#underWay.delete(frameId);
      this.navigated ||= frameId === this.topId;
    });
    debuggee.on('Page.domContentEventFired', (_event, session) => {
      if (!session) this.#parsing = false;
    });
    debuggee.on('Page.frameStoppedLoading', ({ frameId }) => {
      this.#underWay.delete(frameId);
      if (frameId === this.topId) this.leaving = this.#parsing = false;
    });
    debuggee.on('Page.frameDetached', ({ frameId, reason }) => reason === 'remove' && this.#underWay.delete(frameId));
    debuggee.on('Network.requestWillBeSent', ({ requestId, type }) => {
      if (type === 'Fetch' || type === 'XHR') this.#underWay.add(requestId);
    });
    debuggee.on('Network.loadingFinished', ({ requestId }) => this.#underWay.delete(requestId));
    debuggee.on('Network.loadingFailed', ({ requestId }) => this.#underWay.delete(requestId));
    debuggee.on('Input.dragIntercepted', ({ data }) => {
      this.dragged = data;
    });
    debuggee.on('Page.windowOpen', () => this.windowsOpened++);
    debuggee.on('Page.fileChooserOpened', (chooser) => {
      this.chooser = chooser;
    });
  }

  begin(): void {
    this.#underWay.clear();
    [this.navigated, this.windowsOpened, this.chooser, this.dragged] = [false, 0, undefined, undefined];
  }

  /** Waits for a document that is on its way, and says whether it came. */
  arrived(): Promise<boolean> {
    return this.#debuggee.until(tabLimits.loadSeconds, () => !this.leaving && !this.#parsing);
  }

  /** Returns at once if nothing was set off. Says whether the document has loaded. */
  async settled(): Promise<boolean> {
    if (!(await this.arrived())) return false;
    await this.#debuggee.until(QUIET_SECONDS, () => this.#underWay.size === 0);
    return this.arrived();
  }
}
