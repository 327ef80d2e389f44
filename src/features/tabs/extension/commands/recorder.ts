import { applyPalette, GIFEncoder, quantize } from 'gifenc';
import { Refusal } from '../../../../platform/contract/errors.ts';
import type { GifOptions, Point } from '../../contract/commands.ts';
import { tabLimits } from '../../contract/tabs.ts';
import type { CommandsNamed, Gate } from '../gate.ts';
import type { Tab } from '../tab/tab.ts';
import { inTab, type Visit } from '../visit.ts';
import { base64Of, capture } from './screenshot.ts';

const WIDTH = 800;
const FRAME_MILLISECONDS = 900;
const ACCENT = '#2563eb';

interface Still {
  picture: ImageBitmap;
  label: string;
  point?: Point;
}

/** Makes a GIF of a tab, with one frame after each action. */
export class Recorder {
  readonly #gate: Gate;
  readonly #recordings = new WeakMap<Tab, { isOn: boolean; stills: Still[] }>();

  constructor(gate: Gate) {
    this.#gate = gate;
  }

  /** The action has happened, so a frame that cannot be taken is only left out. */
  async capture(visit: Visit, label: string, point?: Point): Promise<void> {
    const recording = this.#recordings.get(visit.tab);
    if (!recording?.isOn) return;
    const whole = await capture(visit).catch(() => undefined);
    if (!whole) return;
    const scale = WIDTH / whole.width;
    const picture = await createImageBitmap(whole.picture, { resizeWidth: WIDTH, resizeQuality: 'high' });
    recording.isOn =
      recording.stills.push({ picture, label, point: point && [point[0] * scale, point[1] * scale] }) <
      tabLimits.gifFrames;
    if (!recording.isOn) visit.notes.push(`The recording has stopped at ${tabLimits.gifFrames} frames.`);
  }

  commands(): CommandsNamed<'record' | 'exportGif'> {
    return {
      record: inTab(this.#gate, [], async (visit, { step }) => {
        const stills = step === 'stop_recording' ? (this.#recordings.get(visit.tab)?.stills ?? []) : [];
        this.#recordings.set(visit.tab, { isOn: step === 'start_recording', stills });
        await this.capture(visit, 'start');
        return stills.length;
      }),
      exportGif: inTab(this.#gate, [], async (visit, { saveAs, options }) => {
        if (saveAs) this.#gate.need('download');
        const stills = this.#recordings.get(visit.tab)?.stills ?? [];
        if (stills.length === 0)
          throw new Refusal('not_found', 'Nothing is recorded in this tab. Use start_recording first.');
        const data = await base64Of(encode(stills, options));
        if (saveAs)
          await chrome.downloads.download({ url: `data:image/gif;base64,${data}`, filename: saveAs, saveAs: false });
        return data;
      }),
    };
  }
}

function encode(stills: Still[], options: GifOptions): Blob {
  const height = Math.max(...stills.map(({ picture }) => picture.height));
  const pen = new OffscreenCanvas(WIDTH, height).getContext('2d', {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  const gif = GIFEncoder();
  for (const [index, { picture, label, point }] of stills.entries()) {
    pen.reset();
    pen.drawImage(picture, 0, 0);
    Object.assign(pen, { fillStyle: ACCENT, strokeStyle: ACCENT, lineWidth: 3, font: '16px sans-serif' });
    if (options.showProgressBar) pen.fillRect(0, height - 4, (WIDTH * (index + 1)) / stills.length, 4);
    if (options.showClickIndicators && point) pen.arc(...point, 12, 0, 2 * Math.PI);
    pen.stroke();
    if (options.showActionLabels) {
      pen.fillRect(8, height - 40, pen.measureText(label).width + 16, 28);
      pen.fillStyle = 'white';
      pen.fillText(label, 16, height - 20);
    }
    const { data } = pen.getImageData(0, 0, WIDTH, height);
    const palette = quantize(data, 256, { format: 'rgb444' });
    gif.writeFrame(applyPalette(data, palette, 'rgb444'), WIDTH, height, { palette, delay: FRAME_MILLISECONDS });
  }
  gif.finish();
  return new Blob([gif.bytes()]);
}
