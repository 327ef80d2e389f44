import type { HermesProcesses } from '../../platform/hermes/types.ts';
import type { Platform } from '../../platform/platform.ts';

const ANSWER_MILLISECONDS = 10_000;

/** The Hermes profile's OpenAI key. It is held in memory alone, and only while it is allowed and Hermes runs. */
export class HermesKey {
  #key: string | undefined;
  #round = 0;

  constructor(
    private readonly platform: Pick<Platform, 'changes'>,
    private readonly processes: () => HermesProcesses,
    private readonly isAllowed: () => boolean,
  ) {
    platform.changes.on('hermes-processes', () => void this.refresh());
  }

  get isOnOffer(): boolean {
    return this.processes().list().length > 0;
  }

  get(): string | undefined {
    return this.#key !== undefined && this.isAllowed() ? this.#key : undefined;
  }

  async refresh(): Promise<void> {
    const round = ++this.#round;
    const key = this.isAllowed() ? await this.read() : undefined;
    if (round !== this.#round) return;
    this.#key = key;
    this.platform.changes.emit('images');
  }

  /** From the newest process, which has read the profile's variables last. */
  async read(): Promise<string | undefined> {
    const options = { process: this.processes().list().at(-1), signal: AbortSignal.timeout(ANSWER_MILLISECONDS) };
    const asked = this.processes().read('variable', 'OPENAI_API_KEY', options);
    return (await asked.catch(() => null)) ?? undefined;
  }
}
