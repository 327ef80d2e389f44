import type { Json } from '../../../platform/contract/json.ts';
import { recall, remember, rememberedKeys } from '../../../ui/storage.ts';

export interface RunRequest {
  requestId: string;
  input: Json;
}

interface Notes {
  /** Unix milliseconds. */
  expiry: number;
  draft: Json;
  answer: { questionId: string; draft: Json };
  /** From before it is posted until the service has answered it. */
  request: RunRequest;
  runId: string;
}

const names: (keyof Notes)[] = ['expiry', 'draft', 'answer', 'request', 'runId'];

/**
 * What the browser keeps about one link. Each tab reads its own copy, so tabs never disturb each
 * other. A new tab starts from the last copy written: tapping a link again in a chat app opens one.
 */
export class LinkMemory {
  readonly #prefix: string;
  #ended = false;

  constructor(token: string) {
    // Enough to tell links apart, and too little to use one.
    this.#prefix = `link.${token.slice(0, 6)}${token.slice(-6)}.`;
    forgetExpiredLinks();
    if (this.read('expiry') !== undefined) return;
    for (const name of names) remember(this.#prefix + name, recall(this.#prefix + name), 'sessionStorage');
  }

  read<Name extends keyof Notes>(name: Name): Notes[Name] | undefined {
    return recall(this.#prefix + name, 'sessionStorage');
  }

  write<Name extends keyof Notes>(name: Name, value: Notes[Name] | undefined): void {
    if (this.#ended && value !== undefined) return;
    remember(this.#prefix + name, value, 'sessionStorage');
    remember(this.#prefix + name, value);
  }

  keepUntil(expiry: number): void {
    this.#ended = false;
    this.write('expiry', expiry);
  }

  end(): void {
    this.#ended = true;
    for (const name of names) this.write(name, undefined);
  }
}

/** Most links are never opened again, so any visit clears up after them all. */
function forgetExpiredLinks(): void {
  for (const key of rememberedKeys()) {
    const prefix = /^link\..*\./.exec(key)?.[0];
    if (prefix && (recall<number>(`${prefix}expiry`) ?? 0) < Date.now()) remember(key, undefined);
  }
}
