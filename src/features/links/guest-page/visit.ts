import { Connection } from './connection.ts';
import { LinkWatch } from './link-watch.ts';
import { LinkMemory } from './memory.ts';
import { Runner } from './runner.ts';

/** One tab's use of one link. */
export interface Visit {
  connection: Connection;
  memory: LinkMemory;
  watch: LinkWatch;
  runner: Runner;
}

export function startVisit(token: string): Visit {
  const connection = new Connection(token);
  const memory = new LinkMemory(token);
  const watch = new LinkWatch(connection, memory);
  const runner = new Runner(connection, memory, watch);
  watch.watch();
  runner.resume();
  return { connection, memory, watch, runner };
}

/** Leaves nothing for the next person who opens the link in this browser. */
export function startOver({ memory }: Visit): void {
  memory.end();
  location.reload();
}
