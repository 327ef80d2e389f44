import { type IndicatedTab, stopBinding } from '../policy/types.ts';
import { Activity } from './activity.ts';
import { Debuggee, type SessionId } from './debuggee.ts';
import { Frames } from './frames.ts';
import { Logs } from './logs.ts';
import { type Numbering, Worlds } from './worlds.ts';

/** A page that has not answered by then is taken to be frozen. */
const FIRST_ANSWER_SECONDS = 8;

/** A lent tab, for as long as the debugger stays attached to it. */
export class Tab implements IndicatedTab {
  readonly debuggee: Debuggee;
  readonly frames: Frames;
  readonly worlds: Worlds;
  readonly logs: Logs;
  readonly activity: Activity;
  readonly #worldName: string;
  #attached: Promise<void> | undefined;

  constructor(
    readonly id: number,
    numbering: Numbering,
    on: { numbered(): void; stop(): void },
  ) {
    this.debuggee = new Debuggee(id);
    this.frames = new Frames(this.debuggee, (session) => this.#enable(session));
    this.worlds = new Worlds(this.debuggee, this.frames, numbering, on.numbered);
    this.logs = new Logs(this.debuggee, this.frames);
    this.activity = new Activity(this.debuggee);
    this.#worldName = numbering.worldName;
    this.debuggee.on('Runtime.bindingCalled', ({ name }) => name === stopBinding && on.stop());
  }

  ready(): Promise<void> {
    this.#attached ??= this.#attach().catch((error) => {
      this.#attached = undefined;
      throw error;
    });
    return this.debuggee.within(FIRST_ANSWER_SECONDS, this.#attached);
  }

  async evaluate(expression: string): Promise<unknown> {
    return this.worlds.evaluate(await this.frames.top(), expression);
  }

  /** A tab in the background draws only every few seconds, unless something watches it. */
  async drawing<T>(work: () => Promise<T>): Promise<T> {
    await this.debuggee.send('Page.startScreencast', { format: 'jpeg', maxWidth: 1, maxHeight: 1 });
    try {
      return await work();
    } finally {
      this.debuggee.sendRegardless('Page.stopScreencast').catch(() => {});
    }
  }

  async #attach(): Promise<void> {
    await this.debuggee.attach();
    await Promise.all([
      this.#enable(undefined),
      this.debuggee.sendRegardless('Runtime.addBinding', { name: stopBinding, executionContextName: this.#worldName }),
    ]);
    const { frameTree } = await this.debuggee.sendRegardless('Page.getFrameTree');
    this.activity.topId = frameTree.frame.id;
  }

  #enable(session: SessionId): Promise<unknown> {
    const { debuggee } = this;
    const frames = {
      autoAttach: true,
      waitForDebuggerOnStart: false,
      flatten: true,
      filter: [{ type: 'iframe' }, { type: 'worker' }],
    };
    return Promise.all([
      debuggee.sendRegardless('Page.enable', {}, session),
      debuggee.sendRegardless('Runtime.enable', undefined, session),
      // No bodies are read, so none are kept.
      debuggee.sendRegardless(
        'Network.enable',
        { maxTotalBufferSize: 0, maxResourceBufferSize: 0, maxPostDataSize: 1 },
        session,
      ),
      debuggee.sendRegardless('Target.setAutoAttach', frames, session),
      // A tab in the background then draws and takes input without being raised.
      debuggee.sendRegardless('Emulation.setFocusEmulationEnabled', { enabled: true }, session),
    ]);
  }
}
