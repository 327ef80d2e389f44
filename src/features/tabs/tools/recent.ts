/** A map that forgets all but its newest entries. */
export class Recent<Value> extends Map<string, Value> {
  constructor(readonly capacity: number) {
    super();
  }

  override set(key: string, value: Value): this {
    this.delete(key);
    if (this.size === this.capacity) this.delete(this.keys().next().value as string);
    return super.set(key, value);
  }
}
