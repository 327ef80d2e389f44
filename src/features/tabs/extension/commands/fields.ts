import { Refusal } from '../../../../platform/contract/errors.ts';
import type { CommandsNamed, Gate } from '../gate.ts';
import type { FieldKind } from '../page/fields.ts';
import { PageChanged } from '../tab/debuggee.ts';
import { type Frame, originOf } from '../tab/frames.ts';
import { action, inTab, type Visit } from '../visit.ts';
import { sendInput, strokeOf } from './keys.ts';
import { hasMark, setMark } from './marks.ts';
import { readBack } from './read-back.ts';
import type { Recorder } from './recorder.ts';
import { spotOf } from './spots.ts';

export function fieldCommands(
  gate: Gate,
  recorder: Recorder,
): CommandsNamed<'fill' | 'secretSite' | 'fillSecret' | 'upload'> {
  return {
    fill: action(gate, ['act'], async (visit, { ref, value }) => {
      const { frame, kind } = await aimField(visit, ref);
      needTypingIn(visit, frame, kind);
      await visit.perform(async () => {
        if (!(await visit.call(frame, 'fill', ref, value))) return;
        if (!(await visit.call(frame, 'focused')).isRichText)
          throw new Refusal('conflict', 'The editor lost the focus, and nothing was written.');
        await sendInput(visit, frame, String(value) || strokeOf('Backspace'));
      });
      await recorder.capture(visit, 'fill');
      await readBack(visit, () => visit.call(frame, 'mismatchOf', ref, value));
    }),

    secretSite: inTab(gate, ['act'], async (visit, { ref }) => originOf((await aimSecret(visit, ref)).url)),

    fillSecret: action(gate, ['act'], async (visit, { ref, origin, value }) => {
      // Marked before the check for scripts, as they are before theirs, so that neither slips past the other.
      await setMark('secret', origin);
      const frame = await aimSecret(visit, ref);
      if (originOf(frame.url) !== origin) throw new PageChanged();
      await visit.perform(() => visit.call(frame, 'fillSecret', ref, value));
      await readBack(visit, () => visit.call(frame, 'mismatchOf', ref, value));
    }),

    upload: action(gate, ['upload'], async (visit, { target, files }) => {
      const { frame, inFrame } = await visit.aim<{ frame: Frame; inFrame?: [number, number] }>(async () =>
        'ref' in target ? { frame: await visit.frameOf(target.ref) } : spotOf(visit, target),
      );
      await visit.perform(() => visit.call(frame, 'giveFiles', inFrame ? { point: inFrame } : target, files));
    }),
  };
}

/** Throws unless the rules let an agent type in this kind of field, in this frame. */
export function needTypingIn({ gate }: Visit, frame: Frame, kind: FieldKind): void {
  // An edited secret would no longer be masked.
  if (kind === 'secret')
    throw new Refusal(
      'forbidden',
      'This field holds a stored secret, and cannot be edited. Load the page again to start over.',
    );
  if (kind === 'password') gate.need('passwords');
  for (let outer = frame.parent; outer; outer = outer.parent) {
    if (originOf(outer.url) !== originOf(frame.url)) gate.need('frameTyping');
  }
}

function aimField(visit: Visit, ref: string): Promise<{ frame: Frame; kind: FieldKind }> {
  return visit.aim(async () => {
    const frame = await visit.frameOf(ref);
    return { frame, kind: await visit.call(frame, 'fieldKind', ref) };
  });
}

/** The owner bound the secret to its site, so this needs no `passwords` switch. */
async function aimSecret(visit: Visit, ref: string): Promise<Frame> {
  const { frame, kind } = await aimField(visit, ref);
  if (kind !== 'password' && kind !== 'secret')
    throw new Refusal('invalid_request', 'A stored secret goes only into a password field.');
  needTypingIn(visit, frame, 'other');
  if (await hasMark('script', frame.url)) {
    throw new Refusal(
      'forbidden',
      "An agent's script has run on this site and could be listening. No secret is filled here until the browser restarts.",
    );
  }
  return frame;
}
