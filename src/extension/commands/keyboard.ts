import { Refusal } from '../../protocol/errors.ts';
import type { CommandsNamed, Gate } from '../gate.ts';
import type { FieldKind } from '../page/fields.ts';
import { DialogOpen } from '../tab/debuggee.ts';
import type { Frame } from '../tab/frames.ts';
import type { Visit } from '../visit.ts';
import { needTypingIn } from './fields.ts';
import { isPaste, type Stroke, strokeOf } from './keys.ts';
import { readBack } from './read-back.ts';
import type { Recorder } from './recorder.ts';

/** Longer text goes in a line at a time, like dictation, and not key by key. */
const KEYED_CHARACTERS = 200;

export function keyboardCommands(gate: Gate, recorder: Recorder): CommandsNamed<'type' | 'press'> {
  async function enter(
    visit: Visit,
    label: string,
    ref: string | undefined,
    inputs: (Stroke | string)[],
    text?: string,
  ): Promise<void> {
    if (ref) await visit.call((await visit.aim(async () => ({ frame: await visit.frameOf(ref) }))).frame, 'focus', ref);
    let { frame, isEditor } = await aimKeys(visit, inputs[0] as Stroke | string);
    // A first Tab needs no leave to type, but here it is text.
    if (text !== undefined && isEditor) needTypingIn(visit, frame, 'other');
    await visit.perform(async () => {
      if (text !== undefined && isEditor) return visit.call(frame, 'typeInEditor', text);
      await visit.choosersCaught(frame);
      for (const [sent, input] of inputs.entries()) {
        try {
          // A Tab, an Enter or the page itself may have moved the focus since the last key.
          if (sent > 0) ({ frame } = await aimKeys(visit, input));
          await send(visit, frame, input);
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
    // After a Tab or an Enter the text is not all in the field that has the focus.
    if (text === undefined || (!isEditor && /[\t\n]/.test(text))) return;
    await readBack(visit, () => visit.call(frame, 'typingMismatch', text));
  }

  return {
    type: gate.action(['act'], (visit, { text, ref }) => {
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
    press: gate.action(['act'], (visit, { keys, ref }) => enter(visit, 'key', ref, keys.map(strokeOf))),
  };
}

/** The frame that has the focus, once the rules allow this input there. */
async function aimKeys(visit: Visit, input: Stroke | string): Promise<{ frame: Frame; isEditor: boolean }> {
  const { frame, kind, isEditor } = await visit.aim(async () => {
    let frame = await visit.top();
    for (;;) {
      const { inner, ...field } = await visit.call(frame, 'focused');
      if (!inner) return { frame, ...field };
      frame = visit.childOf(frame, inner.frameId);
    }
  });
  const key = typeof input === 'string' ? '' : input.key;
  if (key === 'Tab' || key === 'Escape') return { frame, isEditor };
  needTypingIn(visit, frame, kind === 'secret' && key === 'Enter' ? 'other' : kind);
  if (typeof input !== 'string' && bringsPassword(input, kind)) visit.gate.need('passwords');
  return { frame, isEditor };
}

/** The owner's clipboard may hold a password, and the arrow keys pick a saved one. */
function bringsPassword(stroke: Stroke, kind: FieldKind): boolean {
  return isPaste(stroke) || (kind === 'sign-in' && /^(Arrow|Page)(Up|Down)$/.test(stroke.key));
}

function send({ tab: { debuggee } }: Visit, { session }: Frame, input: Stroke | string): Promise<unknown> {
  if (typeof input === 'string') return debuggee.send('Input.insertText', { text: input }, session);
  const { text, commands, ...key } = input;
  return Promise.all([
    debuggee.send('Input.dispatchKeyEvent', { type: text ? 'keyDown' : 'rawKeyDown', ...key, text, commands }, session),
    debuggee.send('Input.dispatchKeyEvent', { type: 'keyUp', ...key }, session),
  ]);
}
