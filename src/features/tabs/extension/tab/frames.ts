import type { Protocol } from 'devtools-protocol';
import { type Debuggee, PageChanged, type SessionId } from './debuggee.ts';

/** How long a frame in another process may keep the rest of the page waiting. */
export const FRAME_SECONDS = 5;

export type Context = Protocol.Runtime.ExecutionContextDescription & { session: SessionId };

/** A frame as it was when listed. Calls are bound to `context`, so they cannot reach a later document. */
export interface Frame {
  id: string;
  /** The address that site rules go by. A blank frame has that of whoever made it. */
  url: string;
  /** The browser shows its own error page instead. */
  failed: boolean;
  session: SessionId;
  /** The page's own world. */
  context: Context | undefined;
  parent: Frame | undefined;
  children: Frame[];
}

type Listed = Protocol.Page.Frame & { session: SessionId };

/** The frames of a tab, across processes. */
export class Frames {
  readonly #debuggee: Debuggee;
  readonly #sessions = new Set<string>();
  readonly #contexts = new Map<string, Context>();
  #top: Promise<Frame> | undefined;

  constructor(debuggee: Debuggee, enable: (session: SessionId) => Promise<unknown>) {
    this.#debuggee = debuggee;
    const forget = (isGone: (context: Context) => boolean): void => {
      for (const [id, context] of this.#contexts) if (isGone(context)) this.#contexts.delete(id);
      this.#top = undefined;
    };
    debuggee.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      if (targetInfo.type !== 'iframe') return;
      this.#sessions.add(sessionId);
      this.#top = undefined;
      enable(sessionId).catch(() => {});
    });
    debuggee.on('Target.detachedFromTarget', ({ sessionId }) => {
      this.#sessions.delete(sessionId);
      forget(({ session }) => session === sessionId);
    });
    debuggee.on('Runtime.executionContextCreated', ({ context }, session) => {
      this.#contexts.set(context.uniqueId, { ...context, session });
      if (context.auxData?.isDefault) this.#top = undefined;
    });
    debuggee.on('Runtime.executionContextDestroyed', (gone) =>
      forget(({ uniqueId }) => uniqueId === gone.executionContextUniqueId),
    );
    debuggee.on('Runtime.executionContextsCleared', (_none, cleared) => forget(({ session }) => session === cleared));
    for (const change of ['frameAttached', 'frameDetached', 'frameNavigated', 'navigatedWithinDocument'] as const) {
      debuggee.on(`Page.${change}`, () => {
        this.#top = undefined;
      });
    }
  }

  top(): Promise<Frame> {
    this.#top ??= this.#list().catch((error) => {
      this.#top = undefined;
      throw error;
    });
    return this.#top;
  }

  sessions(): SessionId[] {
    return [undefined, ...this.#sessions];
  }

  context(id: number, session: SessionId): Context | undefined {
    return [...this.#contexts.values()].find((context) => context.id === id && context.session === session);
  }

  async #list(): Promise<Frame> {
    const treeOf = async (session: SessionId): Promise<Listed[]> => {
      const flatten = ({ frame, childFrames = [] }: Protocol.Page.FrameTree): Listed[] => [
        { ...frame, session },
        ...childFrames.flatMap(flatten),
      ];
      return flatten((await this.#debuggee.send('Page.getFrameTree', undefined, session)).frameTree);
    };
    const others = [...this.#sessions].map((session) =>
      this.#debuggee.within(FRAME_SECONDS, treeOf(session)).catch(() => []),
    );
    const listed = (await Promise.all([treeOf(undefined), ...others])).flat();
    const latest = [...new Map(listed.map((each) => [each.id, each])).values()];
    const contexts = [...this.#contexts.values()].filter(({ auxData }) => auxData?.isDefault);

    function build(each: Listed, parent: Frame | undefined): Frame {
      const { id, session, unreachableUrl } = each;
      const context = contexts.findLast((one) => one.auxData.frameId === id && one.session === session);
      const url = unreachableUrl ?? addressOf(each.url + (each.urlFragment ?? ''), context?.origin ?? '', parent);
      const frame: Frame = { id, url, failed: unreachableUrl !== undefined, session, context, parent, children: [] };
      frame.children = latest.filter(({ parentId }) => parentId === id).map((child) => build(child, frame));
      return frame;
    }
    if (!listed[0]) throw new PageChanged();
    return build(listed[0], undefined);
  }
}

function addressOf(url: string, origin: string, parent: Frame | undefined): string {
  if (origin.startsWith('http')) return url.startsWith('http') && originOf(url) === origin ? url : `${origin}/`;
  return parent && /^(about:|data:|blob:|:?$)/.test(url) ? parent.url : url.replace(/^:?$/, 'about:blank');
}

/** The text `null` for an address that has no origin, or is not valid. */
export function originOf(url: string): string {
  return URL.parse(url)?.origin ?? 'null';
}
