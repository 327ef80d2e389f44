import { Refusal } from '../../../../platform/contract/errors.ts';
import type { PageText } from '../../contract/commands.ts';
import { tabLimits } from '../../contract/tabs.ts';
import type { CommandsNamed, Gate } from '../gate.ts';
import type { Reading } from '../page/main.ts';
import type { Piece } from '../page/outline.ts';
import { PageChanged } from '../tab/debuggee.ts';
import type { Frame } from '../tab/frames.ts';
import { inTab, type Visit } from '../visit.ts';

type Read = (frame: Frame, depth: number, isFirst: boolean) => Promise<Reading>;

export function readCommands(gate: Gate): CommandsNamed<'outline' | 'text' | 'logs'> {
  return {
    outline: inTab(gate, [], (visit, { ref, textRefs = false }) =>
      readPage(visit, ref, (frame, depth, isFirst) =>
        visit.call(frame, 'outline', isFirst ? ref : undefined, depth, textRefs),
      ),
    ),
    text: inTab(gate, [], (visit, { mainOnly }) =>
      readPage(visit, undefined, (frame) => visit.call(frame, 'text', mainOnly)),
    ),
    logs: inTab(gate, ['devtools'], async (visit, { log, clear }) => {
      await visit.top();
      const { logs } = visit.tab;
      const readable = logs[log].filter(({ sites }) => sites.every((url) => visit.mayRead({ url })));
      if (clear) logs[log] = [];
      return readable.map(({ kind, text, outcome }) => ({ kind, text, outcome }));
    }),
  };
}

/** Reading changes nothing, so a read that a navigation cut short starts over. */
async function readPage(visit: Visit, ref: string | undefined, read: Read, triesLeft = 3): Promise<PageText> {
  try {
    const top = await visit.top();
    const first = ref ? await visit.frameOf(ref) : top;
    const reading = await read(first, 0, true);
    const title = first === top ? reading.title : await visit.call(top, 'title');
    const text = await join(visit, first, reading.pieces, read);
    if (text.length > tabLimits.pageCharacters)
      throw new Refusal('too_large', 'This page has too much text. Read a part of it with ref_id.');
    visit.check(first);
    return { url: top.url, title, text };
  } catch (error) {
    if (error instanceof PageChanged && triesLeft > 1) return readPage(visit, ref, read, triesLeft - 1);
    throw error;
  }
}

/** Frames are read one after another, as they draw their references from one count. */
async function join(visit: Visit, frame: Frame, pieces: Piece[], read: Read): Promise<string> {
  let text = '';
  for (const piece of pieces) {
    if (typeof piece === 'string') {
      text += piece;
      continue;
    }
    try {
      const child = visit.childOf(frame, piece.frameId);
      if (child.failed) throw new Refusal('tool_unavailable', 'It did not load.');
      text += await join(visit, child, (await read(child, piece.depth, false)).pieces, read);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      text += `${' '.repeat(piece.depth)}(A frame is left out. ${error.message})\n`;
    }
  }
  return text;
}
