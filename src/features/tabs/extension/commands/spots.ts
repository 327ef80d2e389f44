import { Refusal } from '../../../../platform/contract/errors.ts';
import type { Point, Target } from '../../contract/commands.ts';
import type { Frame } from '../tab/frames.ts';
import type { Visit } from '../visit.ts';

/** Where the pointer goes, in the coordinates of its frame, of that frame's process and of the tab. */
export interface Spot {
  frame: Frame;
  inFrame: Point;
  /** Input is sent straight to the frame's process, so it cannot land in another site's. */
  inSession: Point;
  inTab: Point;
  underIndicator: boolean;
}

/** Finds where to point for a target or, with none, the middle of the viewport. */
export async function spotOf(visit: Visit, target: Target | undefined): Promise<Spot> {
  if (!target || 'point' in target) return spotAt(visit, target?.point);
  const frame = await visit.frameOf(target.ref);
  let point = await visit.call(frame, 'locate', target.ref);
  if (!frame.parent) return spotAt(visit, point);
  // A frame in another process scrolls those around it a moment later.
  for (let tries = 20; tries > 0; tries--) {
    for (let inner = frame; inner.parent; inner = inner.parent)
      point = await visit.call(inner.parent, 'fromChild', inner.id, point);
    const spot = await spotAt(visit, point).catch(() => undefined);
    if (spot?.frame.id === frame.id) return spot;
    await new Promise((resolve) => setTimeout(resolve, 25));
    point = await visit.call(frame, 'locate', target.ref);
  }
  throw new Refusal('invalid_request', `The frame that holds ${target.ref} is covered or out of view.`);
}

/** Follows a point down through the frames, each of which must be allowed. */
async function spotAt(visit: Visit, point: Point | undefined): Promise<Spot> {
  let frame = await visit.top();
  let hit = await visit.call(frame, 'hit', point);
  const { point: inTab, underIndicator } = hit;
  let inSession = inTab;
  while (hit.inner) {
    const child = visit.childOf(frame, hit.inner.frameId);
    if (child.session !== frame.session) inSession = hit.inner.point;
    hit = await visit.call(child, 'hit', hit.inner.point);
    frame = child;
  }
  return { frame, inFrame: hit.point, inSession, inTab, underIndicator };
}
