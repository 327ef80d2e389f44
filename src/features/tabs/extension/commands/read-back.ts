import { Refusal } from '../../../../platform/contract/errors.ts';
import type { Mismatch } from '../page/read-back.ts';
import { DialogOpen, PageChanged } from '../tab/debuggee.ts';
import type { Visit } from '../visit.ts';

/** Pages that render later than the event, such as editors and frameworks, get this long to show the value. */
const PAUSES = [30, 120];

/** Fails, or adds a note, if a field does not hold what it was given. */
export async function readBack(visit: Visit, read: () => Promise<Mismatch | undefined>): Promise<void> {
  const { activity, debuggee } = visit.tab;
  // The notes already say where that led.
  if (activity.leaving || activity.navigated || debuggee.dialog || !(await visit.isOpen())) return;
  let mismatch: Mismatch | undefined;
  try {
    mismatch = await read();
    for (const pause of PAUSES) {
      if (!mismatch || mismatch.isRemark) break;
      await new Promise((resolve) => setTimeout(resolve, pause));
      mismatch = await read();
    }
  } catch (error) {
    if (!(error instanceof PageChanged || error instanceof DialogOpen)) throw error;
    mismatch = { message: 'The page moved on, so the value was not read back.', isRemark: true };
  }
  if (mismatch?.isRemark) visit.notes.push(mismatch.message);
  else if (mismatch) throw new Refusal('conflict', [mismatch.message, ...visit.notes].join(' '));
}
