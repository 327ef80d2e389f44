import type { Frame } from '../tab/frames.ts';
import type { Visit } from '../visit.ts';
import type { Stroke } from './keys.ts';

/** Sends a key or a piece of text to the focus, as the browser's own input. */
export function sendInput({ tab: { debuggee } }: Visit, { session }: Frame, input: Stroke | string): Promise<unknown> {
  if (typeof input === 'string') return debuggee.send('Input.insertText', { text: input }, session);
  const { text, commands, ...key } = input;
  return Promise.all([
    debuggee.send('Input.dispatchKeyEvent', { type: text ? 'keyDown' : 'rawKeyDown', ...key, text, commands }, session),
    debuggee.send('Input.dispatchKeyEvent', { type: 'keyUp', ...key }, session),
  ]);
}
