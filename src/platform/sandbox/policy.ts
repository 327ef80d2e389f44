import type { ChildProcess } from 'node:child_process';

/** How one path looks from inside. A later mount covers an earlier one, and what none shows is not there. */
export type Mount = { path: string } /** `source` is shown at `path`, and is that path unless given. */ & (
  | { kind: 'read'; source?: string }
  /** With `siblings`, a system that cannot mount also opens the files whose names begin with this one's. */
  | { kind: 'write'; source?: string; siblings?: boolean }
  /** Writable, but the writes go to `upper`, or without it are thrown away. */
  | { kind: 'overlay'; source?: string; upper?: string; work?: string }
  /** Read-only, and no socket in it can be connected to. `emptyLayer` is any empty folder. */
  | { kind: 'sealed'; emptyLayer: string }
  /** An empty folder in memory. */
  | { kind: 'scratch' }
  /** Covers what an earlier mount shows. A file then refuses to open, unless it reads as `standIn`. */
  | { kind: 'hidden'; isFolder: boolean; standIn?: string }
  | { kind: 'folder' }
  | { kind: 'symlink'; target: string }
  | { kind: 'devices' | 'processes' }
);

/** Where a confined program may connect to. */
export interface NetworkRules {
  /** Any address that is neither this computer's nor on its local network. */
  isPublicOpen: boolean;
  /** `name`, `*.name` or either with `:port`. One that is written out may lead anywhere. */
  hosts: string[];
}

/** All that a confined program can reach. */
export interface Policy {
  mounts: Mount[];
  cwd: string;
  env: Record<string, string>;
  /** Must be off where a mount could show a live socket of the host's. */
  unixSockets: boolean;
  /** Without it there is no way out. */
  network?: NetworkRules;
  /** Whether it may use servers that it starts on loopback. Linux gives it a loopback of its own in any case. */
  ownLoopback?: boolean;
  /** The program is process 1, and reaps orphans. */
  isInit?: boolean;
}

/** A running program and all that it starts. None of them outlives this process. */
export interface Confined {
  /** Its first three streams are pipes. It exits only once nothing inside is left. */
  child: ChildProcess;
  signal(name: 'SIGTERM' | 'SIGKILL'): void;
  /** Each `host:port` that it was kept from since this was last asked. Finding those on loopback is slower. */
  blockedHosts(withLoopback: boolean): Promise<string[]>;
}
