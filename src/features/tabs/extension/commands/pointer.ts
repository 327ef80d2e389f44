import type { Protocol } from 'devtools-protocol';
import { Refusal } from '../../../../platform/contract/errors.ts';
import type { Point } from '../../contract/commands.ts';
import type { CommandsNamed, Gate } from '../gate.ts';
import { action, type Visit } from '../visit.ts';
import { modifierBits } from './keys.ts';
import type { Recorder } from './recorder.ts';
import { type Spot, spotOf } from './spots.ts';

const DRAG_STEPS = 8;

type MouseEvent = Omit<Protocol.Input.DispatchMouseEventRequest, 'x' | 'y'>;

export function pointerCommands(
  gate: Gate,
  recorder: Recorder,
): CommandsNamed<'click' | 'hover' | 'drag' | 'scroll' | 'scrollTo'> {
  async function perform(visit: Visit, label: string, spot: Spot, work: () => Promise<unknown>): Promise<void> {
    await visit.perform(() => (spot.underIndicator ? gate.indicator.aside(visit.tab, work) : work()));
    await recorder.capture(visit, label, spot.inTab);
  }

  return {
    click: action(gate, ['act'], async (visit, { target, button, count, modifiers: held }) => {
      const modifiers = modifierBits(held?.split('+') ?? []);
      const spot = await visit.aim(() => spotOf(visit, target));
      const presses = Array.from({ length: count }, (_none, index): MouseEvent[] => [
        { type: 'mousePressed', button, buttons: button === 'left' ? 1 : 2, clickCount: index + 1, modifiers },
        { type: 'mouseReleased', button, clickCount: index + 1, modifiers },
      ]);
      const events: MouseEvent[] = [{ type: 'mouseMoved', modifiers }, ...presses.flat()];
      await perform(visit, 'click', spot, async () => {
        await visit.choosersCaught(spot.frame);
        // Sent together: alone, the move would wait for the next frame to be drawn.
        await Promise.all(events.map((event) => mouse(visit, spot, event)));
      });
    }),

    hover: action(gate, [], async (visit, { target }) => {
      const spot = await spotOf(visit, target);
      await perform(visit, 'hover', spot, () => mouse(visit, spot, { type: 'mouseMoved' }));
    }),

    drag: action(gate, ['act'], async (visit, { from, target }) => {
      const end = await visit.aim(() => spotOf(visit, target));
      const start = await visit.aim(() => spotOf(visit, { point: from }));
      if (start.frame.id !== end.frame.id)
        throw new Refusal('invalid_request', 'A drag must start and end in one frame.');
      await perform(visit, 'drag', { ...end, underIndicator: start.underIndicator || end.underIndicator }, () =>
        drag(visit, start, end),
      );
    }),

    scroll: action(gate, [], async (visit, { target, by: [deltaX, deltaY] }) => {
      const spot = await spotOf(visit, target);
      await perform(visit, 'scroll', spot, () =>
        visit.tab.drawing(async () => {
          await mouse(visit, spot, { type: 'mouseWheel', deltaX, deltaY });
          await visit.tab.worlds.evaluate(spot.frame, 'shareletPage.scrollEnd()');
        }),
      );
    }),

    scrollTo: action(gate, [], async (visit, { ref }) => {
      await visit.call(await visit.frameOf(ref), 'scrollTo', ref);
      await recorder.capture(visit, 'scroll');
    }),
  };
}

function mouse(
  visit: Visit,
  { frame, inSession: [x, y] }: Pick<Spot, 'frame' | 'inSession'>,
  event: MouseEvent,
): Promise<void> {
  visit.check(frame);
  return visit.tab.debuggee.send('Input.dispatchMouseEvent', { ...event, x, y }, frame.session);
}

/** A page either follows the mouse itself, or starts the system's drag and drop, which we then carry out. */
async function drag(visit: Visit, start: Spot, end: Spot): Promise<void> {
  const { debuggee, activity } = visit.tab;
  const { frame } = start;
  const [[fromX, fromY], [x, y]] = [start.inSession, end.inSession];
  await debuggee.send('Input.setInterceptDrags', { enabled: true }, frame.session);
  try {
    await mouse(visit, start, { type: 'mouseMoved' });
    await mouse(visit, start, { type: 'mousePressed', button: 'left', buttons: 1, clickCount: 1 });
    for (let step = 1; step <= DRAG_STEPS && !activity.dragged; step++) {
      const inSession: Point = [fromX + ((x - fromX) * step) / DRAG_STEPS, fromY + ((y - fromY) * step) / DRAG_STEPS];
      await mouse(visit, { frame, inSession }, { type: 'mouseMoved', button: 'left', buttons: 1 });
    }
    const data = activity.dragged;
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
      if (data) await debuggee.send('Input.dispatchDragEvent', { type, x, y, data }, frame.session);
    }
    await mouse(visit, end, { type: 'mouseReleased', button: 'left', clickCount: 1 });
  } finally {
    debuggee.sendRegardless('Input.setInterceptDrags', { enabled: false }, frame.session).catch(() => {});
  }
}
