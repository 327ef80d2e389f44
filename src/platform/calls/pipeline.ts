import type { CallToolResult } from '@modelcontextprotocol/client';
import { Refusal } from '../contract/errors.ts';
import type { Json } from '../contract/json.ts';
import type { Core } from '../core.ts';
import { asRefusal } from '../doors/http.ts';
import type { Features } from '../features.ts';
import { inTurn } from '../vault/masked-text.ts';
import type { StoredSecrets } from '../vault/stored-secrets.ts';
import type { Masking } from '../vault/types.ts';
import type { Awaitable, Guard, GuardedCall, MatchedGuard, OwnMasking, Ruling, Source } from './guard.ts';

/** One call on its way through the pipeline. An adapter makes it, and the pipeline fills in what the guards rule. */
export interface Passage extends Pick<Ruling, 'result' | 'through'> {
  call: GuardedCall;
  guards: readonly MatchedGuard[];
  /** By the id of the guard that left each. */
  notes: Record<string, Json>;
  /** What is masked after the stored secrets. */
  maskings: OwnMasking[];
}

/**
 * The one path of an agent's call. MCP and a batch's steps (`agent-tools.ts`) and Hermes (`../hermes/calls.ts`) are
 * adapters over it. Its methods return a promise only where a guard did.
 */
export class Pipeline {
  #guards: Guard[] = [];
  #ofOwnTools: MatchedGuard[] = [];

  constructor(
    private readonly core: Pick<Core, 'log'>,
    features: Features,
    private readonly secrets: StoredSecrets,
  ) {
    const hasSecrets = (): boolean => secrets.all().length > 0;
    // It only has the plugin send its texts here. `masking` does the work.
    const stored: Guard = {
      id: 'stored-secrets',
      name: 'secrets',
      onlyInHermes: true,
      topics: ['secrets'],
      results: () => (hasSecrets() ? { tools: ['*'] } : undefined),
      masksTexts: hasSecrets,
    };
    this.#guards = [stored];
    features.onLoad(() => {
      this.#guards = [...features.loaded().flatMap(({ guards }) => guards ?? []), stored];
      this.#ofOwnTools = this.#guards.flatMap((guard) => (guard.onlyInHermes ? [] : guard));
    });
  }

  /** In the order of the features. */
  guards(): readonly Guard[] {
    return this.#guards;
  }

  /** Without `guards`, for a tool that the service runs. */
  begin(call: GuardedCall, guards: readonly MatchedGuard[] = this.#ofOwnTools): Passage {
    return { call, guards, notes: {}, maskings: [] };
  }

  /** Asks each guard. After each one that waited, `recheck` throws if the agent, the pause or the tool now forbids it. */
  before(passage: Passage, recheck: () => void): Awaitable<void> {
    const ask = (guard: MatchedGuard): Awaitable<void> => {
      if (passage.result !== undefined) return;
      const ruling = guard.before?.(passage.call);
      if (!(ruling instanceof Promise)) return apply(passage, guard, ruling);
      return ruling.then((given) => {
        apply(passage, guard, given);
        recheck();
      });
    };
    return each(passage.guards, ask);
  }

  /** Shows the result to the guards, gathers their maskings, and gives it as they left it. It is not masked yet. */
  after<Result extends CallToolResult | string>(
    { call, guards, notes, maskings }: Passage,
    given: Result,
    fromText: (text: string) => Result,
  ): Awaitable<Result> {
    let result = given;
    const show = (guard: MatchedGuard): Awaitable<void> =>
      then(guard.after?.(call, result, notes[guard.id]), (text) => {
        if (text !== undefined) result = fromText(text);
        return gather(guard, { place: call.place, call, note: notes[guard.id] }, maskings);
      });
    return then(each(guards.toReversed(), show), () => result);
  }

  /** What the guards mask in a text that is no call's result. */
  async maskingsFor(source: Source): Promise<OwnMasking[]> {
    const maskings: OwnMasking[] = [];
    const guards = this.#guards.filter((guard) => guard.masksTexts?.()).reverse();
    await each(guards as MatchedGuard[], (guard) => gather(guard, source, maskings));
    return maskings;
  }

  /** The stored secrets first, so that no other marker can split one. Nothing if there is nothing to mask. */
  masking(own: readonly OwnMasking[], text = ''): Masking | undefined {
    let all: Masking | undefined = this.secrets.all().length > 0 ? this.secrets.masker() : undefined;
    for (const given of own) {
      const next = typeof given === 'function' ? given(text) : given;
      all = all ? inTurn(all, next) : next;
    }
    return all;
  }

  /** What the agent may read of an error. The guards that had let the call through are told first. */
  async refusalOf(error: unknown, passage: Passage | undefined): Promise<Refusal> {
    const refusal = await this.tellOfError(error, passage);
    if (refusal.code === 'internal') {
      this.core.log.error({ err: error, tool: passage?.call.tool.name }, "an agent's call failed");
    }
    const masking = this.masking(passage?.maskings ?? []);
    if (!masking) return refusal;
    return new Refusal(refusal.code, masking.mask(refusal.message), masking.maskDeep(refusal.details));
  }

  /** Tells each guard that left a note, and gives the error as a refusal that is not masked yet. */
  async tellOfError(error: unknown, passage: Passage | undefined): Promise<Refusal> {
    const refusal = asRefusal(error as Error);
    const told = passage?.guards.map(async (guard) => {
      const note = passage.notes[guard.id];
      if (note !== undefined) await guard.refused?.(refusal, note);
    });
    await Promise.allSettled(told ?? []);
    return refusal;
  }
}

function apply(passage: Passage, { id }: MatchedGuard, ruling: Ruling | undefined): void {
  if (!ruling) return;
  if (ruling.note !== undefined) passage.notes[id] = ruling.note;
  passage.result = ruling.result;
  passage.through ??= ruling.through;
  passage.call = { ...passage.call, args: ruling.args ?? passage.call.args, runner: passage.through?.runner };
}

function gather(guard: MatchedGuard, source: Source, into: OwnMasking[]): Awaitable<void> {
  return then(guard.maskingFor?.(source), (masking) => void (masking && into.push(masking)));
}

function then<T, Next>(value: Awaitable<T>, next: (value: T) => Awaitable<Next>): Awaitable<Next> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** One after the other, waiting only for those that return a promise. */
function each<T>(items: readonly T[], visit: (item: T) => Awaitable<void>): Awaitable<void> {
  for (const [index, item] of items.entries()) {
    const waiting = visit(item);
    if (waiting) return waiting.then(() => each(items.slice(index + 1), visit));
  }
}
