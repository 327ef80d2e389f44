import { EventEmitter } from 'node:events';
import type { ChangeReport } from './doors/contract/status.ts';

/** Says that something changed, never what: whoever cares reads it afresh. */
export class Changes {
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #changedAt = new Map<string, number>();
  #version = 0;

  emit(topic: string): void {
    this.#changedAt.set(topic, ++this.#version);
    this.#events.emit(topic);
    this.#events.emit('*');
  }

  /** Listens to one topic, or with `*` to all. Returns the way to stop. */
  on(topic: string, listener: () => void): () => void {
    this.#events.on(topic, listener);
    return () => this.#events.off(topic, listener);
  }

  since(seen: number): ChangeReport {
    const topics = [...this.#changedAt].filter(([, version]) => version > seen).map(([topic]) => topic);
    return { version: this.#version, topics };
  }
}
