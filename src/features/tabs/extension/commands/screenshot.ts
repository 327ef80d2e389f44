import { Refusal } from '../../../../platform/contract/errors.ts';
import type { Region } from '../../contract/commands.ts';
import type { CommandsNamed, Gate } from '../gate.ts';
import { PageChanged } from '../tab/debuggee.ts';
import type { Frame } from '../tab/frames.ts';
import { inTab, type Visit } from '../visit.ts';

/** A frame that is clipped out of view, or may run no scripts, never says that it has painted. */
const PAINT_SECONDS = 2;
const THREE_FRAMES = '(async () => { for (let n = 0; n < 3; n++) await new Promise(requestAnimationFrame); })()';

export interface Capture {
  picture: ImageBitmap;
  /** The viewport, in CSS pixels. */
  width: number;
  height: number;
}

export function screenshotCommands(gate: Gate): CommandsNamed<'screenshot'> {
  return {
    screenshot: inTab(gate, [], async (visit, { scale, region }) => {
      const whole = await capture(visit);
      const [left, top, right, bottom]: Region = region ?? [0, 0, whole.width, whole.height];
      if (left >= right || top >= bottom || right > whole.width || bottom > whole.height) {
        throw new Refusal(
          'invalid_request',
          `The region must lie within the viewport, which is ${whole.width} by ${whole.height}.`,
        );
      }
      const zoom = scale * Math.min(whole.width / (right - left), whole.height / (bottom - top));
      const [width, height] = [Math.ceil((right - left) * zoom), Math.ceil((bottom - top) * zoom)];
      const canvas = new OffscreenCanvas(width, height);
      canvas
        .getContext('2d')
        ?.drawImage(whole.picture, -left * zoom, -top * zoom, whole.width * zoom, whole.height * zoom);
      return { data: await base64Of(await canvas.convertToBlob({ type: 'image/jpeg', quality: 0.8 })), width, height };
    }),
  };
}

/** The viewport, without the indicator, revealed passwords or frames that may not be read. */
export async function capture(visit: Visit): Promise<Capture> {
  const { tab, gate } = visit;
  const frames = await visit.frames();
  const ids = frames.map(({ id }) => id);
  try {
    const [size] = await Promise.all([
      visit.call(frames[0] as Frame, 'viewport'),
      ...frames.map((frame) => visit.call(frame, 'conceal', ids)),
    ]);
    const { data } = await gate.indicator.aside(tab, () =>
      tab.drawing(async () => {
        await childrenPainted(visit, frames[0] as Frame);
        return tab.debuggee.send('Page.captureScreenshot', { format: 'jpeg', quality: 92 });
      }),
    );
    // A frame that came or moved on meanwhile was not concealed.
    const hidden = (all: Frame[]) =>
      all
        .flatMap(({ children }) => children)
        .filter((child) => !visit.mayRead(child))
        .map(({ id }) => id);
    const before = hidden(frames);
    if (hidden(await visit.frames()).some((id) => !before.includes(id))) throw new PageChanged();
    return { ...size, picture: await createImageBitmap(await (await fetch(`data:image/jpeg;base64,${data}`)).blob()) };
  } finally {
    await Promise.allSettled(frames.map((frame) => tab.worlds.call(frame, 'reveal')));
  }
}

/** A screenshot waits only for the top frame. One in another process would show blank, or as it was before `conceal`. */
async function childrenPainted(visit: Visit, parent: Frame): Promise<void> {
  if (parent.children.length === 0) return;
  const inView = await visit.call(parent, 'framesInView');
  const shown = parent.children.filter((child) => inView.includes(child.id) && visit.mayRead(child));
  await Promise.allSettled(
    shown.flatMap((child) => [
      visit.tab.debuggee.within(PAINT_SECONDS, visit.tab.worlds.evaluate(child, THREE_FRAMES)),
      childrenPainted(visit, child),
    ]),
  );
}

export function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).split(',')[1] as string);
    reader.readAsDataURL(blob);
  });
}
