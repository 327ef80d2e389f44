import { computed, type Signal, signal, untracked } from '@preact/signals';
import type { Pointer } from '../../../../platform/contract/json.ts';
import { type Typed, typedText } from '../../../../ui/console/parts/typed.ts';
import type { InputOutline, InputRule, InputRules } from '../../contract/inputs.ts';
import { undecidedByParents } from '../share/outline.ts';
import { type AccessDraft, type AccessKind, draftAccess } from './access-draft.ts';

/** The owner's choices for one input. Each kind of access keeps what was typed for it. */
export class InputDraft {
  readonly kind: Signal<AccessKind | undefined>;
  readonly label: Typed<string>;
  readonly help: Typed<string>;
  readonly #accesses = new Map<AccessKind, AccessDraft>();

  constructor(
    readonly input: InputOutline,
    private readonly saved: InputRule = {},
  ) {
    this.kind = signal(saved.access?.kind);
    this.label = typedText(saved.label, { optional: true });
    this.help = typedText(saved.help, { optional: true });
  }

  get access(): AccessDraft | undefined {
    const kind = this.kind.value;
    if (kind && !this.#accesses.has(kind)) {
      const draft = untracked(() => draftAccess(kind, this.input, this.saved.access));
      this.#accesses.set(kind, draft);
    }
    return kind && this.#accesses.get(kind);
  }

  get isComplete(): boolean {
    return !this.access || this.access.read() !== undefined;
  }

  get rule(): InputRule | undefined {
    const rule = {
      label: this.label.reading.value.value,
      help: this.help.reading.value.value,
      access: this.access?.read(),
    };
    return Object.values(rule).some(Boolean) ? rule : undefined;
  }
}

export class InputsDraft {
  readonly #all: Map<Pointer, InputDraft>;
  /** Saved rules for inputs that the outline lacks. They stay until the owner removes them. */
  readonly strays: Signal<[Pointer, InputRule][]>;

  constructor(
    private readonly outline: InputOutline[],
    saved: InputRules = {},
  ) {
    this.#all = new Map(outline.map((input) => [input.pointer, new InputDraft(input, saved[input.pointer])]));
    this.strays = signal(Object.entries(saved).filter(([pointer]) => !this.#all.has(pointer)));
  }

  readonly rows = computed((): InputDraft[] =>
    undecidedByParents(this.outline, (pointer) => this.#all.get(pointer)?.kind.value).map(
      ({ pointer }) => this.#all.get(pointer) as InputDraft,
    ),
  );

  /** An unfinished choice is missing here, so `check` must pass before these are saved. */
  readonly rules = computed((): InputRules => {
    const chosen = this.rows.value.flatMap(({ input, rule }) => (rule ? [[input.pointer, rule]] : []));
    return Object.fromEntries([...this.strays.value, ...chosen]);
  });

  /** Whether every choice is finished. The first form that is not shows why. */
  check(): boolean {
    const unfinished = this.rows.value.find(({ isComplete }) => !isComplete);
    unfinished?.access?.form?.read();
    return !unfinished;
  }
}
