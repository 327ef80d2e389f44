import { drawnStyle, eachChild, frameIds, isFrame, isInline } from './dom.ts';
import type { Piece } from './outline.ts';

/** What a person would read. Unlike `innerText`, it enters shadow roots and leaves places for frames. */
export function text(mainOnly: boolean): Piece[] {
  const pieces: Piece[] = [];
  let run = '';
  /** Whether `run` ends a line, or ends in a space. Kept apart, as looking at a growing string copies it. */
  let end: 'line' | 'space' | 'word' = 'line';

  function write(words: string, keepsSpace = false): void {
    const collapsed = keepsSpace ? words : words.replace(/\s+/g, ' ');
    const added = end === 'word' || keepsSpace ? collapsed : collapsed.trimStart();
    if (!added) return;
    run += added;
    end = added.endsWith('\n') ? 'line' : added.endsWith(' ') ? 'space' : 'word';
  }

  function part(style: CSSStyleDeclaration): void {
    if (style.display.startsWith('inline') || style.display === 'table-cell') write(' ');
    else if (end !== 'line') write('\n', true);
  }

  function visit(element: Element): void {
    const style = drawnStyle(element);
    if (!style) return;
    const visible = style.visibility === 'visible';
    const tag = element.localName;
    if (tag === 'br') write('\n', true);
    if (tag === 'textarea' || tag === 'select') return;
    if (isFrame(element)) {
      if (!visible || element.clientWidth < 2 || element.clientHeight < 2) return;
      pieces.push(`${run}\n`, { frameId: frameIds.get(element), depth: 0 });
      [run, end] = ['', 'line'];
      return;
    }
    if (!isInline(style)) part(style);
    if (style.display === 'table-cell' && element.previousElementSibling) write('| ');
    if (visible && element.matches('input:is([type=submit],[type=button])')) write((element as HTMLInputElement).value);
    eachChild(element, (child) => {
      if (child instanceof Element) visit(child);
      else if (visible && child instanceof Text) write(child.data, style.whiteSpaceCollapse !== 'collapse');
    });
    if (!isInline(style)) part(style);
  }

  const root = (mainOnly && mainContent()) || document.body || document.documentElement;
  if (root) visit(root);
  return [...pieces, `${run}\n`];
}

function mainContent(): Element | undefined {
  const drawn = (selector: string) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const found = [drawn('dialog:modal'), drawn('main,[role=main]')].find((matches) => matches.length === 1);
  const [part] = found ?? [];
  // Apps put their own dialogs at the end of the body, and those are what a person is reading.
  return drawn('[aria-modal=true]').every((dialog) => part?.contains(dialog)) ? part : undefined;
}
