import type { Point } from '../../contract/commands.ts';
import { indicatorTag } from '../policy/types.ts';
import { frameElements, frameIds, innermost, isFrame, isWithin, tidy } from './dom.ts';
import { elementOf } from './refs.ts';

/** What lies at a point of this frame. */
export interface Hit {
  point: Point;
  underIndicator: boolean;
  /** Where a frame lies there: which, if it is known, and the point as that frame counts. */
  inner?: { frameId?: string; point: Point };
}

export function elementAt([x, y]: Point): Element | undefined {
  return innermost((root) => root.elementsFromPoint(x, y).find(({ localName }) => localName !== indicatorTag) ?? null);
}

/** What lies at a point. If it is a frame, also where the point falls inside it. */
export function hit(point: Point = [innerWidth / 2, innerHeight / 2]): Hit {
  const element = elementAt(point);
  if (!element) throw new Error(`That point is outside the viewport, which is ${innerWidth} by ${innerHeight}.`);
  const found = { point, underIndicator: document.elementFromPoint(...point)?.localName === indicatorTag };
  if (!isFrame(element)) return found;
  const { left, top, scale } = contentBox(element);
  return {
    ...found,
    inner: { frameId: frameIds.get(element), point: [(point[0] - left) / scale, (point[1] - top) / scale] },
  };
}

/** A point at which a click would reach the element, after scrolling if need be. */
export function locate(ref: string): Point {
  const element = elementOf(ref);
  if (element.matches(':disabled,[aria-disabled=true]')) throw new Error(`${ref} is disabled.`);
  const seen = window === top && reachablePoint(element);
  if (seen) return seen;
  scrollTo(ref);
  const point = reachablePoint(element) ?? sidePoint(element) ?? labelPoint(element);
  if (point) return point;
  const cover = middles(element).map(elementAt)[0];
  if (!cover) throw new Error(`${ref} is not visible.`);
  const id = tidy(cover.id);
  throw new Error(
    `${ref} is covered by a <${cover.localName}${id && ` id="${id}"`}>. Read the page to see what is in the way.`,
  );
}

/** Resolves once a few frames have been drawn with nothing scrolling, or after a second's worth. */
export async function scrollEnd(): Promise<void> {
  let stillFrames = 0;
  const moved = (): void => {
    stillFrames = 0;
  };
  addEventListener('scroll', moved, true);
  for (let frames = 0; frames < 60 && stillFrames < 6; frames++, stillFrames++)
    await new Promise(requestAnimationFrame);
  removeEventListener('scroll', moved, true);
}

export function scrollTo(ref: string): void {
  elementOf(ref).scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
}

/** A point of a child frame, as this frame counts. */
export function fromChild(frameId: string, [x, y]: Point): Point {
  const element = frameElements.get(frameId);
  if (!element) throw new Error('That frame is gone. Read the page again.');
  const { left, top, scale } = contentBox(element);
  return [left + x * scale, top + y * scale];
}

function reachablePoint(element: Element): Point | undefined {
  return middles(element).find((point) => {
    const found = elementAt(point);
    return isWithin(found, element) || found?.closest('label')?.control === element;
  });
}

/** For an element with something else over its middle, as a card has its buttons. */
function sidePoint(element: Element): Point | undefined {
  return [0.2, 0.8].flatMap((share) => middles(element, share)).find((point) => isWithin(elementAt(point), element));
}

/** A styled checkbox is often shrunk to nothing, and a person clicks its label. */
function labelPoint(element: Element): Point | undefined {
  const labels = element instanceof HTMLInputElement ? [...(element.labels ?? [])] : [];
  return (
    labels
      .flatMap((label) => [0.5, 0.05].flatMap((share) => middles(label, share)))
      // A link in the label would take the click for itself.
      .find((point) => labels.some((label) => elementAt(point)?.closest('label,a[href],button') === label))
  );
}

/** The middle of the part of each of its boxes that is in view, or another place on that part's diagonal. */
function middles(element: Element, share = 0.5): Point[] {
  const contents = document.createRange();
  contents.selectNodeContents(element);
  const own = element.getClientRects();
  return [...(own.length > 0 ? own : contents.getClientRects())].flatMap((box): Point[] => {
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
    const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
    return left < right && top < bottom ? [[left + (right - left) * share, top + (bottom - top) * share]] : [];
  });
}

function contentBox(frame: Element): { left: number; top: number; scale: number } {
  const box = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const scale = box.width / (frame as HTMLElement).offsetWidth;
  return {
    left: box.left + (frame.clientLeft + Number.parseFloat(paddingLeft)) * scale,
    top: box.top + (frame.clientTop + Number.parseFloat(paddingTop)) * scale,
    scale,
  };
}
