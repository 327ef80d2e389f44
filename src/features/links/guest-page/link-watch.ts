import { batch, signal } from '@preact/signals';
import type { Refusal } from '../../../platform/contract/errors.ts';
import type { JsonSchema } from '../../../platform/contract/json.ts';
import { guestRoutes } from '../contract/guest-routes.ts';
import type { GuestLink } from '../contract/links.ts';
import type { Connection } from './connection.ts';
import type { LinkMemory } from './memory.ts';
import { backoff, pause } from './waiting.ts';

const endings = ['unknown_link', 'closed', 'expired'] as const;
type Ending = (typeof endings)[number];

/** Why a link cannot run now. */
export type Obstacle = Ending | 'paused' | 'held' | 'exhausted' | 'tool_unavailable' | 'trouble';

const ACTIVE_CHECK_MS = 60_000;

export function isEnding(code: string | undefined): code is Ending {
  return endings.includes(code as Ending);
}

/** Keeps the page's picture of its link true, so that every obstacle lifts without a reload. */
export class LinkWatch {
  readonly link = signal<GuestLink | undefined>(undefined);
  readonly obstacle = signal<Obstacle | undefined>(undefined);
  /** Outlasts an obstacle, and with it the form and what was typed. Changes only when its content does. */
  readonly schema = signal<JsonSchema | undefined>(undefined);
  #stale = new AbortController();

  constructor(
    private readonly connection: Connection,
    private readonly memory: LinkMemory,
  ) {}

  refresh(): void {
    this.#stale.abort();
  }

  async watch(): Promise<void> {
    for (let checks = 0; this.obstacle.value !== 'closed'; checks++) {
      this.#stale = new AbortController();
      await this.connection.insist(guestRoutes.link, {}).then(
        (link) => this.#show(link),
        ({ code }: Refusal) => {
          if (isEnding(code)) this.memory.end();
          this.obstacle.value = isEnding(code) ? code : 'trouble';
        },
      );
      if (!this.obstacle.value) checks = 0;
      const soon = this.obstacle.value && this.obstacle.value !== 'unknown_link';
      do await pause(soon ? backoff(checks + 2) : ACTIVE_CHECK_MS, this.#stale.signal);
      while (document.hidden && !this.#stale.signal.aborted);
    }
  }

  #show(link: GuestLink): void {
    const obstacle = link.status !== 'active' ? link.status : link.toolAvailable ? undefined : 'tool_unavailable';
    this.memory.keepUntil(Date.parse(link.expiresAt));
    batch(() => {
      this.link.value = link;
      this.obstacle.value = obstacle;
      if (!obstacle && JSON.stringify(link.schema) !== JSON.stringify(this.schema.value))
        this.schema.value = link.schema;
    });
  }
}
