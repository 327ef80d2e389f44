import { basename } from 'node:path';
import type { DefineSetting, Setting } from '../store/settings.ts';
import { lineageOf, type ProcessInfo } from '../system/lineage.ts';
import type { Agents } from './agents.ts';

interface Parts {
  setting: DefineSetting;
  agents: Agents;
}

/** The program in which an agent runs. Where the system does not show more, only its id is known. */
interface Client extends Partial<Pick<ProcessInfo, 'started' | 'program'>> {
  agent: string;
  pid: number;
}

export interface Origin {
  /** The agents whose programs the process descends from, the nearest first. */
  above: string[];
  /** With none above: the revoked agents that are running, and could have started it. */
  mayBe: string[];
}

const shells = /^-?(sh|ash|bash|dash|zsh|fish|busybox)$/;
const launchers = /^(npm|npx|pnpm|yarn|bunx)(-cli)?(\.c?js)?$/;
/** Two processes of one of these have nothing to do with each other. */
const interpreters = /^(node|bun|deno|python|ruby|java)[\d.]*(\.app)?$/i;

/**
 * Which processes are agents, so that a command in an agent's shell counts as the agent's.
 * It is saved, since an agent's program outlives a restart of the service.
 */
export class AgentProcesses {
  readonly #saved: Setting<Client[]>;

  constructor(private readonly parts: Parts) {
    this.#saved = parts.setting<Client[]>('agent-processes', []);
  }

  /** `pid` is the agent's program, or a wrapper that this has started. */
  async note(agent: string, pid: number): Promise<void> {
    const found = (await lineageOf(pid)).find((each) => !isWrapper(each));
    const client: Client = { agent, pid: found?.pid ?? pid, started: found?.started, program: found?.program };
    const isKnown = this.#saved.get().some((each) => each.agent === agent && isSame(each, client));
    // Every process descends from the first.
    if (isKnown || client.pid === 1 || (!found && process.platform !== 'win32')) return;
    await this.#saved.set([...this.#saved.get().filter((each) => exists(each.pid)), client]);
  }

  /** `started` is as the process sees itself, which shows whether its id means the same here. */
  async behind({ pid, started }: { pid?: number; started?: number }): Promise<Origin> {
    const found = pid === undefined ? [] : await lineageOf(pid);
    const ancestors = found[0]?.started === started ? found.slice(1) : [];
    const clients = this.#saved.get().toReversed();
    const above = ancestors.flatMap((each) => clients.filter((client) => isSame(client, each)));
    if (above.length > 0) return { above: above.map(({ agent }) => agent), mayBe: [] };

    const revoked = this.parts.agents.list().flatMap(({ name, revokedAt }) => (revokedAt ? name : []));
    const mayBe = new Set<string>();
    for (const client of clients.filter(({ agent }) => revoked.includes(agent))) {
      if (!ancestors.some((each) => isApart(each, client)) && (await isRunning(client))) mayBe.add(client.agent);
    }
    return { above: [], mayBe: [...mayBe] };
  }
}

function isSame(one: Omit<Client, 'agent'>, other: Omit<Client, 'agent'>): boolean {
  return one.pid === other.pid && one.started === other.started;
}

/** `npx`, or a shell that runs a script or `-c`. */
function isWrapper({ words }: ProcessInfo): boolean {
  const [first = '', second = ''] = words.map((word) => basename(word));
  if (shells.test(first)) return words.slice(1).some((word) => !word.startsWith('-'));
  return launchers.test(first) || (interpreters.test(first) && launchers.test(second));
}

/**
 * An agent cannot have started what is older than itself. That proves nothing of a process that adopts
 * orphans, or of another part of the agent's own application, such as an editor's terminal.
 */
function isApart({ pid, started, program }: ProcessInfo, client: Client): boolean {
  const adopts = pid === 1 || /^(systemd|init)\b/.test(basename(program));
  const isSameApplication = program === client.program && !interpreters.test(basename(program));
  return started < (client.started ?? 0) && !adopts && !isSameApplication;
}

async function isRunning(client: Client): Promise<boolean> {
  if (!exists(client.pid)) return false;
  return client.started === undefined || (await lineageOf(client.pid))[0]?.started === client.started;
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
