import { decodeUtf8 } from '../contract/utf8.ts';
import { readCapped } from '../system/capped.ts';
import { faultMessages, MAX_VALUE_BYTES, withoutLineEnd } from '../vault/contract/secret-values.ts';

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';

/** Reads a secret from standard input, or at a terminal without echo. Never an argument, which others could list. */
export async function readSecret(label: string, { exact = false } = {}): Promise<string> {
  const text = process.stdin.isTTY ? await typedUnseen(label) : await piped();
  return exact ? text : withoutLineEnd(text);
}

async function piped(): Promise<string> {
  const bytes = await readCapped(process.stdin, 4 * MAX_VALUE_BYTES, () => new Error(faultMessages.too_long));
  const text = decodeUtf8(bytes);
  if (text === undefined) throw new Error(faultMessages.not_text);
  return text;
}

/** With bracketed paste, since a line reader would hand a pasted key's later lines to the shell. */
async function typedUnseen(label: string): Promise<string> {
  const { stdin, stderr } = process;
  stdin.setRawMode(true).setEncoding('utf8');
  stderr.write(`${label} (not shown): \x1b[?2004h`);
  let [characters, isPasting] = [[] as string[], false];
  try {
    for await (const chunk of stdin.iterator({ destroyOnReturn: false })) {
      // biome-ignore lint/suspicious/noControlCharactersInRegex: a key's escape sequence
      const keys = (chunk as string).match(/\x1b[[O][\d;]*.|\r\n|./gsu) ?? [];
      for (const [index, key] of keys.entries()) {
        if (key === PASTE_START || key === PASTE_END) isPasting = key === PASTE_START;
        else if (/^[\r\n]/.test(key) && (isPasting || index < keys.length - 1)) characters.push('\n');
        else if (isPasting || key === '\t' || !/^\p{Cc}/u.test(key)) characters.push(key);
        else if (/^[\r\n]/.test(key) || key === '\x04') return characters.join('');
        else if (key === '\x7f' || key === '\b') characters.pop();
        else if (key === '\x15') characters = [];
        else if (key === '\x03') throw new Error('Nothing was saved.');
      }
    }
    throw new Error('The terminal closed. Nothing was saved.');
  } finally {
    stdin.setRawMode(false).pause();
    stderr.write('\x1b[?2004l\n');
  }
}
