import { Refusal } from '../../../../platform/contract/errors.ts';
import type { CommandsNamed, Gate } from '../gate.ts';
import type { FieldKind } from '../page/fields.ts';
import { DialogOpen } from '../tab/debuggee.ts';
import type { Frame } from '../tab/frames.ts';
import { action, type Visit } from '../visit.ts';
import { needTypingIn } from './fields.ts';
import { isPaste, type Stroke, sendInput, strokeOf } from './keys.ts';
import { readBack } from './read-back.ts';
import type { Recorder } from './recorder.ts';

/** Longer text goes in a line at a time, like dictation, and not key by key. */
const KEYED_CHARACTERS = 200;
/** After this many milliseconds of typing, no more time goes to waiting for frames. */
const PATIENT_TYPING = 20_000;
const TWO_FRAMES = `new Promise((done) => {
  requestAnimationFrame(() => requestAnimationFrame(done));
  setTimeout(done, 1000);
})`;

const isEnter = (input?: Stroke | string): boolean => typeof input === 'object' && input.key === 'Enter';

export function keyboardCommands(gate: Gate, recorder: Recorder): CommandsNamed<'type' | 'press'> {
  async function enter(
    visit: Visit,
    label: string,
    ref: string | undefined,
    inputs: (Stroke | string)[],
    text?: string,
  ): Promise<void> {
    if (ref) await visit.call((await visit.aim(async () => ({ frame: await visit.frameOf(ref) }))).frame, 'focus', ref);
    let { frame, isEditor, isRichText } = await aimKeys(visit, inputs[0] as Stroke | string);
    // A first Tab needs no leave to type, but here it is text.
    if (text !== undefined && isEditor) needTypingIn(visit, frame, 'other');
    await visit.perform(async () => {
      if (text !== undefined && isEditor) return visit.call(frame, 'typeInEditor', text);
      await visit.choosersCaught(frame);
      const patientUntil = Date.now() + PATIENT_TYPING;
      for (const [sent, input] of inputs.entries()) {
        try {
          // Rich text editors catch up at the next frame, and misplace a new paragraph's keys that come sooner.
          if (isRichText && sent > 0 && [inputs[sent - 1], input].some(isEnter) && Date.now() < patientUntil)
            await visit.tab.drawing(() => visit.tab.worlds.evaluate(frame, TWO_FRAMES).catch(() => {}));
          // A Tab, an Enter or the page itself may have moved the focus since the last key.
          if (sent > 0) ({ frame, isRichText } = await aimKeys(visit, input));
          await sendInput(visit, frame, input);
        } catch (error) {
          if (sent === inputs.length - 1 && !(error instanceof Refusal)) throw error;
          const progress = `Typing stopped at step ${sent + 1} of ${inputs.length}.`;
          if (error instanceof DialogOpen) visit.notes.push(progress);
          throw error instanceof Refusal
            ? new Refusal(error.code, `${progress} ${error.message}`, error.details)
            : error;
        }
      }
    });
    await recorder.capture(visit, label);
    // What came before a Tab is in another field.
    const expected = isEditor ? text : text?.split('\t').at(-1);
    if (expected) await readBack(visit, () => visit.call(frame, 'typingMismatch', expected, isEditor));
  }

  return {
    type: action(gate, ['act'], (visit, { text, ref }) => {
      const plain = text.replace(/\r\n?/g, '\n');
      const parts = plain.length > KEYED_CHARACTERS ? plain.split(/([\t\n])/).filter(Boolean) : [...plain];
      return enter(
        visit,
        'type',
        ref,
        parts.map((part) => (/^[\t\n -~]$/.test(part) ? strokeOf(part) : part)),
        plain,
      );
    }),
    press: action(gate, ['act'], (visit, { keys, ref }) => enter(visit, 'key', ref, keys.map(strokeOf))),
  };
}

/** The frame that has the focus, once the rules allow this input there. */
async function aimKeys(
  visit: Visit,
  input: Stroke | string,
): Promise<{ frame: Frame; isEditor: boolean; isRichText: boolean }> {
  const { frame, kind, ...field } = await visit.aim(async () => {
    let frame = await visit.top();
    for (;;) {
      const { inner, ...field } = await visit.call(frame, 'focused');
      if (!inner) return { frame, ...field };
      frame = visit.childOf(frame, inner.frameId);
    }
  });
  const key = typeof input === 'string' ? '' : input.key;
  if (key === 'Tab' || key === 'Escape') return { frame, ...field };
  needTypingIn(visit, frame, kind === 'secret' && key === 'Enter' ? 'other' : kind);
  if (typeof input !== 'string' && bringsPassword(input, kind)) visit.gate.need('passwords');
  return { frame, ...field };
}

/** The owner's clipboard may hold a password, and the arrow keys pick a saved one. */
function bringsPassword(stroke: Stroke, kind: FieldKind): boolean {
  return isPaste(stroke) || (kind === 'sign-in' && /^(Arrow|Page)(Up|Down)$/.test(stroke.key));
}
