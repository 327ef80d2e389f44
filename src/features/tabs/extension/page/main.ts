// Runs in each frame that an agent reads, in a world of its own that the page's scripts cannot see or change.
import { conceal, framesInView, reveal } from './conceal.ts';
import { addClosedRoot, frameElements, frameIds, hasSuspects, takeSuspects } from './dom.ts';
import { fieldKind, fill, fillSecret, focus, focused, giveFiles, typeInEditor } from './fields.ts';
import { outline, type Piece } from './outline.ts';
import { holdsPassword, notePasswords } from './passwords.ts';
import { fromChild, hit, locate, scrollEnd, scrollTo } from './pointer.ts';
import { mismatchOf, typingMismatch } from './read-back.ts';
import { chooserRef, holds, keepChooser, refCount } from './refs.ts';
import { text } from './text.ts';
import { startWorker, stopWorker } from './worker.ts';

/** The title comes along, since asking for it apart would take a third of a small page's read. */
function titled<Args extends unknown[]>(read: (...args: Args) => Piece[]) {
  return (...args: Args): Reading => ({ title: document.title, pieces: read(...args) });
}

const calls = {
  ...{ outline: titled(outline), text: titled(text), holds, chooserRef, conceal, reveal, framesInView },
  ...{ hit, locate, fromChild, scrollTo },
  ...{ focus, focused, fieldKind, fill, fillSecret, giveFiles },
  ...{ typeInEditor, mismatchOf, typingMismatch },
  viewport: () => ({ width: innerWidth, height: innerHeight }),
  holdsPassword,
  title: () => document.title,
};

export interface Reading {
  title: string;
  pieces: Piece[];
}

export type PageCalls = typeof calls;

export interface PageReply {
  value?: unknown;
  error?: string;
  refsUsed: number;
  /** The call met elements that may have closed shadow roots. */
  hasSuspects: boolean;
}

const page = {
  call(name: keyof PageCalls, args: unknown[], refsUsed: number): PageReply {
    refCount.used = Math.max(refCount.used, refsUsed);
    notePasswords();
    let outcome: Pick<PageReply, 'value' | 'error'>;
    try {
      outcome = {
        value: Reflect.apply(
          calls[name],
          undefined,
          args.map((arg) => arg ?? undefined),
        ),
      };
    } catch (error) {
      outcome = { error: (error as Error).message };
    }
    return { ...outcome, refsUsed: refCount.used, hasSuspects: hasSuspects() };
  },
  ...{ takeSuspects, scrollEnd, startWorker, stopWorker },
  // These three are handed nodes that only the debugger can find.
  addClosedRoot,
  keepChooser,
  addFrame(element: Element, frameId: string): void {
    for (const [id, known] of frameElements) if (!known.isConnected) frameElements.delete(id);
    frameIds.set(element, frameId);
    frameElements.set(frameId, element);
  },
};

// A restarted worker sends this script again, and references must outlive that.
if (!Object.hasOwn(globalThis, 'shareletPage')) Object.assign(globalThis, { shareletPage: page });
