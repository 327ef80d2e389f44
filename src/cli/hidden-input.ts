import { createInterface } from 'node:readline/promises';
import { text } from 'node:stream/consumers';

/** A secret, typed unseen at a terminal or else piped in. An argument would show in the process list. */
export async function readHidden(prompt: string): Promise<string> {
  if (!process.stdin.isTTY) return (await text(process.stdin)).replace(/\r?\n$/, '');
  process.stderr.write(prompt);
  const terminal = createInterface({ input: process.stdin, terminal: true });
  return terminal.question('').finally(() => {
    terminal.close();
    process.stderr.write('\n');
  });
}
