import { basename } from 'node:path';

const CTRL_C = 3;
const lineEnds = [CTRL_C, 4, 10, 13];
/** How long the keyboard must rest: after a whole line, and within one, whose rest would be a command of its own. */
const [QUIET_MILLISECONDS, MID_LINE_MILLISECONDS] = [2000, 15_000];
/** What a program that was killed may have left on: the second screen, a hidden cursor, the mouse, marked pastes. */
const RESET = '\x1b[?1047l\x1b[?25h\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?2004l\x1b[0m';

export function isShell([program = '', ...args]: string[]): boolean {
  return /^((ba|da|a|z|m?k|t?c)?sh|fish|nu)$/.test(basename(program)) && args.every((word) => /^-(?!\w*c)/.test(word));
}

/** Keeps what is typed for a command that has ended from reaching the real shell. The terminal must be raw. */
export class Keyboard {
  #isMidLine = false;
  #onKey: ((isCtrlC: boolean) => void) | undefined;

  heard(keys: Buffer): void {
    this.#isMidLine = !lineEnds.includes(keys.at(-1) as number);
    this.#onKey?.(keys.at(-1) === CTRL_C);
  }

  /** Says loudly why the command has ended, and drops keys until the typing stops. */
  async warn(cause: string): Promise<void> {
    const lines = [
      `${RESET}\x07`,
      '\x1b[1;37;41m THIS TERMINAL HAS LEFT THE DRY RUN. From here on, commands change your real files. \x1b[0m',
      cause,
      'What you type is dropped until you pause, or press Ctrl-C.',
    ];
    process.stderr.write(`${lines.join('\r\n')}\r\n`);
    await new Promise<void>((resolve) => {
      let timer: NodeJS.Timeout | undefined;
      this.#onKey = (isCtrlC) => {
        clearTimeout(timer);
        timer = setTimeout(resolve, isCtrlC ? 0 : this.#isMidLine ? MID_LINE_MILLISECONDS : QUIET_MILLISECONDS);
      };
      this.#onKey(false);
    });
    this.#onKey = undefined;
  }
}
