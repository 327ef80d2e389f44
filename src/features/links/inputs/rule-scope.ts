import { childPointer, type Pointer } from '../../../platform/contract/json.ts';
import type { InputRule, InputRules } from '../contract/inputs.ts';

/**
 * The rules that bear on one place in a tool's input. A container that repeats an outer one, as in a tree, is under
 * that one's rules too. Only pointers that lead to a rule are kept, so a recursive schema has finitely many scopes.
 */
export class RuleScope {
  constructor(
    readonly rules: InputRules,
    /** The place's own pointer, unless no rule lies that way. */
    readonly own: Pointer | null = '',
    readonly inherited: Pointer[] = [],
    /** The containers round it that have rules within, by signature. */
    readonly outer = new Map<string, Pointer[]>(),
  ) {}

  /** The rule for this very place. Its own wins over an inherited one. */
  get rule(): InputRule {
    return Object.assign({}, ...this.#pointers.map((pointer) => this.rules[pointer]).reverse());
  }

  /** Equal for two containers whose members are under the same rules. */
  get identity(): string {
    return JSON.stringify([this.#pointers, [...this.outer].sort()]);
  }

  /** Whether the owner has set something within for a guest or the tool to use. */
  get isUsedWithin(): boolean {
    return this.own !== null && this.#rulesWithin(this.own).some(({ access }) => access && access.kind !== 'omitted');
  }

  /** Whether a container here is under an outer one's rules and has none of its own. */
  onlyRepeats(signature: string): boolean {
    return this.outer.has(signature) && !this.isUsedWithin;
  }

  /** The scope inside a container at this place. */
  inside(signature: string): RuleScope {
    const leadsOn = (pointer: Pointer): boolean => this.#rulesWithin(pointer).length > 0;
    const own = this.own !== null && leadsOn(this.own) ? this.own : null;
    const inherited = [...new Set([...this.inherited, ...(this.outer.get(signature) ?? [])])].filter(leadsOn);
    const all = own === null ? inherited : [own, ...inherited];
    return new RuleScope(
      this.rules,
      own,
      inherited,
      all.length > 0 ? new Map(this.outer).set(signature, all) : this.outer,
    );
  }

  /** A member's scope. `aliases` are other keys by which a rule may name it. */
  member(key: string, ...aliases: string[]): RuleScope {
    const inherited = [
      ...aliases.flatMap((alias) => this.#pointers.map((pointer) => childPointer(pointer, alias))),
      ...this.inherited.map((pointer) => childPointer(pointer, key)),
    ];
    return new RuleScope(this.rules, this.own === null ? null : childPointer(this.own, key), inherited, this.outer);
  }

  get #pointers(): Pointer[] {
    return this.own === null ? this.inherited : [this.own, ...this.inherited];
  }

  #rulesWithin(pointer: Pointer): InputRule[] {
    return Object.entries(this.rules).flatMap(([other, rule]) => (other.startsWith(`${pointer}/`) ? [rule] : []));
  }
}
