import { Refusal } from '../../../../platform/contract/errors.ts';
import type { PageCalls, PageReply } from '../page/main.ts';
import { type Debuggee, PageChanged } from './debuggee.ts';
import type { Context, Frame, Frames } from './frames.ts';

/** Closed shadow roots inside each other are found one level a round. */
const SHADOW_ROUNDS = 12;
const repeatable = new Set<keyof PageCalls>(['outline', 'text', 'focused']);

/** What must outlive the worker for references to stay true. */
export interface Numbering {
  worldName: string;
  refsUsed: number;
}

interface World extends Context {
  knownFrames: Set<string>;
}

interface SerializedElement {
  value: { shadowRoot?: { value: { backendNodeId: number; mode: string } } };
}

/** Our script in each frame of a tab. */
export class Worlds {
  readonly #debuggee: Debuggee;
  readonly #frames: Frames;
  readonly #numbering: Numbering;
  readonly #onNumbered: () => void;
  readonly #worlds = new WeakMap<Context | Frame, Promise<World>>();

  constructor(debuggee: Debuggee, frames: Frames, numbering: Numbering, onNumbered: () => void) {
    this.#debuggee = debuggee;
    this.#frames = frames;
    this.#numbering = numbering;
    this.#onNumbered = onNumbered;
  }

  async call<Name extends keyof PageCalls>(
    frame: Frame,
    name: Name,
    ...args: Parameters<PageCalls[Name]>
  ): Promise<ReturnType<PageCalls[Name]>> {
    const world = await this.#worldOf(frame);
    await Promise.all(frame.children.map(({ id }) => this.#introduce(world, id)));
    for (let round = 1; ; round++) {
      const expression = `shareletPage.call('${name}', ${JSON.stringify(args)}, ${this.#numbering.refsUsed})`;
      const reply = (await this.#evaluate(world, expression)) as PageReply;
      if (reply.refsUsed > this.#numbering.refsUsed) {
        this.#numbering.refsUsed = reply.refsUsed;
        this.#onNumbered();
      }
      if (reply.error) throw new Refusal('invalid_request', reply.error);
      const isPartial = reply.hasSuspects && repeatable.has(name) && (await this.#openClosedRoots(world));
      if (!isPartial) return reply.value as never;
      if (round === SHADOW_ROUNDS)
        throw new Refusal('too_large', 'Closed shadow roots nest deeply here. Try again to go on.');
    }
  }

  async evaluate(frame: Frame, expression: string): Promise<unknown> {
    return this.#evaluate(await this.#worldOf(frame), expression);
  }

  /** A reference to the input for which the page wanted to open a file chooser. */
  async chooserRef(frame: Frame, backendNodeId: number): Promise<string | undefined> {
    await this.#hand(await this.#worldOf(frame), backendNodeId, 'keepChooser(this)');
    return this.call(frame, 'chooserRef');
  }

  #worldOf(frame: Frame): Promise<World> {
    const key = frame.context ?? frame;
    const world = this.#worlds.get(key) ?? this.#create(frame);
    this.#worlds.set(key, world);
    world.catch(() => this.#worlds.delete(key));
    return world;
  }

  async #create({ id: frameId, session, context: own, url }: Frame): Promise<World> {
    const { worldName } = this.#numbering;
    const [{ executionContextId }, script] = await Promise.all([
      this.#debuggee.send('Page.createIsolatedWorld', { frameId, worldName }, session),
      fetch('/page.js').then((response) => response.text()),
    ]);
    const context = this.#frames.context(executionContextId, session);
    const isSameDocument = own ? this.#frames.context(own.id, session) === own : await this.#stillShows(frameId, url);
    if (!context || !isSameDocument) throw new PageChanged();
    const world = { ...context, knownFrames: new Set<string>() };
    await this.#evaluate(world, script);
    return world;
  }

  /** For a frame that may run no scripts, and so has no world of its own to go by. */
  async #stillShows(frameId: string, url: string): Promise<boolean> {
    const shows = (frame: Frame): boolean => (frame.id === frameId ? frame.url === url : frame.children.some(shows));
    return shows(await this.#frames.top());
  }

  async #evaluate({ uniqueId, session }: World, expression: string): Promise<unknown> {
    const { result, exceptionDetails } = await this.#debuggee.send(
      'Runtime.evaluate',
      { expression, uniqueContextId: uniqueId, returnByValue: true, awaitPromise: true },
      session,
    );
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result.value;
  }

  /** Tells the world which of its elements holds this frame. One that has just gone stays unknown. */
  async #introduce(world: World, frameId: string): Promise<void> {
    if (world.knownFrames.has(frameId)) return;
    try {
      const { backendNodeId } = await this.#debuggee.send('DOM.getFrameOwner', { frameId }, world.session);
      await this.#hand(world, backendNodeId, `addFrame(this, ${JSON.stringify(frameId)})`);
      world.knownFrames.add(frameId);
    } catch (error) {
      if (!(error instanceof Refusal) || error.code === 'too_slow') throw error;
    }
  }

  /** Says whether it found any. */
  async #openClosedRoots(world: World): Promise<boolean> {
    const { result } = await this.#debuggee.send(
      'Runtime.evaluate',
      {
        expression: 'shareletPage.takeSuspects()',
        uniqueContextId: world.uniqueId,
        serializationOptions: {
          serialization: 'deep',
          additionalParameters: { includeShadowTree: 'all', maxNodeDepth: 0 },
        },
      },
      world.session,
    );
    this.#release(world, result.objectId);
    const elements: SerializedElement[] = result.deepSerializedValue?.value;
    const roots = elements
      .flatMap(({ value }) => value.shadowRoot?.value ?? [])
      .filter(({ mode }) => mode === 'closed');
    await Promise.all(roots.map(({ backendNodeId }) => this.#hand(world, backendNodeId, 'addClosedRoot(this)')));
    return roots.length > 0;
  }

  async #hand(world: World, backendNodeId: number, call: string): Promise<void> {
    const { id: executionContextId, session } = world;
    const { objectId } = (await this.#debuggee.send('DOM.resolveNode', { backendNodeId, executionContextId }, session))
      .object;
    const functionDeclaration = `function () { shareletPage.${call} }`;
    await this.#debuggee.send('Runtime.callFunctionOn', { objectId, functionDeclaration }, session);
    this.#release(world, objectId);
  }

  #release({ session }: World, objectId: string | undefined): void {
    if (objectId) this.#debuggee.sendRegardless('Runtime.releaseObject', { objectId }, session).catch(() => {});
  }
}
