import { Refusal } from '../../../../platform/contract/errors.ts';
import type { Frame } from '../tab/frames.ts';
import type { Visit } from '../visit.ts';

/** One press of a key, in the protocol's terms, on a US keyboard. */
export interface Stroke {
  key: string;
  code?: string;
  windowsVirtualKeyCode?: number;
  text?: string;
  modifiers: number;
  /** On macOS the system, not the page, turns shortcuts into edits. */
  commands?: string[];
}

const [ALT, CTRL, META, SHIFT] = [1, 2, 4, 8];
const modifiersByName = new Map(
  Object.entries({
    alt: ALT,
    option: ALT,
    ctrl: CTRL,
    control: CTRL,
    meta: META,
    cmd: META,
    command: META,
    win: META,
    super: META,
    shift: SHIFT,
  }),
);
const keyCodes = Object.entries({
  ...{ Backspace: 8, Tab: 9, Enter: 13, Escape: 27, PageUp: 33, PageDown: 34, End: 35, Home: 36 },
  ...{ ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40, Insert: 45, Delete: 46 },
  ...Object.fromEntries(Array.from({ length: 12 }, (_none, index) => [`F${index + 1}`, 112 + index])),
});
const aliases = new Map(
  Object.entries({
    ...{ return: 'Enter', '\n': 'Enter', '\t': 'Tab', esc: 'Escape', del: 'Delete', space: ' ', plus: '+' },
    ...{ left: 'ArrowLeft', up: 'ArrowUp', right: 'ArrowRight', down: 'ArrowDown' },
  }),
);
/** For each key: its plain and its shifted sign, its name and its number. */
const signKeys: [string, string, number][] = [
  ...[...'abcdefghijklmnopqrstuvwxyz'].map((letter, index): [string, string, number] => [
    letter + letter.toUpperCase(),
    `Key${letter.toUpperCase()}`,
    65 + index,
  ]),
  ...[...')!@#$%^&*('].map((sign, digit): [string, string, number] => [`${digit}${sign}`, `Digit${digit}`, 48 + digit]),
  [' ', 'Space', 32],
  [';:', 'Semicolon', 186],
  ['=+', 'Equal', 187],
  [',<', 'Comma', 188],
  ['-_', 'Minus', 189],
  ['.>', 'Period', 190],
  ['/?', 'Slash', 191],
  ['`~', 'Backquote', 192],
  ['[{', 'BracketLeft', 219],
  ['\\|', 'Backslash', 220],
  [']}', 'BracketRight', 221],
  ['\'"', 'Quote', 222],
];
const macCommands = new Map(Object.entries({ a: 'selectAll', c: 'copy', x: 'cut', v: 'paste', z: 'undo', Z: 'redo' }));

export function modifierBits(names: string[]): number {
  return names.reduce((bits, name) => {
    const bit = modifiersByName.get(name.trim().toLowerCase());
    if (!bit) throw new Refusal('invalid_request', `"${name}" is not one of ctrl, shift, alt and meta.`);
    return bits | bit;
  }, 0);
}

/** Reads a key as an agent names it, such as `Enter`, `a` or `ctrl+shift+k`. */
export function strokeOf(chord: string): Stroke {
  const parts = chord.split(/\+(?=.)/);
  const given = parts.pop() as string;
  const modifiers = modifierBits(parts);
  const name = aliases.get(given.toLowerCase()) ?? given;
  const named = keyCodes.find(([key]) => key.toLowerCase() === name.toLowerCase().replace('_', ''));
  const isShortcut = (modifiers & ~SHIFT) !== 0;
  if (named) {
    const [key, windowsVirtualKeyCode] = named;
    return {
      key,
      code: key,
      windowsVirtualKeyCode,
      modifiers,
      text: key === 'Enter' && !isShortcut ? '\r' : undefined,
    };
  }
  if ([...name].length !== 1)
    throw new Refusal('invalid_request', `"${given}" is not a key. To write text, use the action "type".`);
  const sign = isShortcut ? name.toLowerCase() : name;
  const [signs = sign, code, windowsVirtualKeyCode] = signKeys.find(([both]) => both.includes(sign)) ?? [];
  const key = (modifiers & SHIFT && code && signs[1]) || sign;
  const command = modifiers & META ? macCommands.get(key) : undefined;
  return {
    ...{ key, code, windowsVirtualKeyCode, text: isShortcut ? undefined : key },
    modifiers: code && key === signs[1] ? modifiers | SHIFT : modifiers,
    commands: command ? [command] : undefined,
  };
}

export function isPaste({ code, modifiers }: Stroke): boolean {
  return (code === 'KeyV' && (modifiers & (CTRL | META)) !== 0) || (code === 'Insert' && (modifiers & SHIFT) !== 0);
}

/** Sends a key or a piece of text to the focus, as the browser's own input. */
export function sendInput({ tab: { debuggee } }: Visit, { session }: Frame, input: Stroke | string): Promise<unknown> {
  if (typeof input === 'string') return debuggee.send('Input.insertText', { text: input }, session);
  const { text, commands, ...key } = input;
  return Promise.all([
    debuggee.send('Input.dispatchKeyEvent', { type: text ? 'keyDown' : 'rawKeyDown', ...key, text, commands }, session),
    debuggee.send('Input.dispatchKeyEvent', { type: 'keyUp', ...key }, session),
  ]);
}
