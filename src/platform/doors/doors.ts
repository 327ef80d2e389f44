import type { FastifyInstance } from 'fastify';
import { agentSocket } from '../calls/agent-socket.ts';
import type { AgentTools } from '../calls/agent-tools.ts';
import type { FeatureDefinition } from '../definition.ts';
import type { Feature, GuestDoor } from '../feature.ts';
import type { Features } from '../features.ts';
import { type AgentDoorOptions, agentDoor } from './agent-door.ts';
import { createGuestDoor, type PublicNames } from './guest-door.ts';
import { limitIdleConnections } from './idle-connections.ts';
import { claimantOf, Listener, type Mount } from './listener.ts';
import { createOwnerDoor, type OwnerDoorOptions } from './owner-door.ts';
import { acceptSockets } from './sockets.ts';

export interface DoorsOptions {
  owner: OwnerDoorOptions;
  agent: AgentDoorOptions;
  names: PublicNames;
  tools: AgentTools;
  /** The platform's own routes. */
  own: readonly Feature[];
  features: Features;
}

export interface Doors {
  /** The owner's door and the agent's. */
  console: Listener;
  public: Listener;
  local: Listener;
  close(): Promise<void>;
}

/** The three listeners, none of them bound yet. Each feature's routes stand behind the same checks as the platform's. */
export function createDoors({ owner, agent, names, tools, own, features }: DoorsOptions): Doors {
  const { core } = owner;

  function consoleApp(served: readonly Feature[]): FastifyInstance {
    const app = createOwnerDoor(owner, served);
    app.register(async (scope) => agentDoor(scope, agent, served), { prefix: '/agent' });
    return app;
  }

  function listenerOf(
    createApp: (served: readonly Feature[]) => FastifyInstance,
    pathsOf: (definition: FeatureDefinition) => readonly string[] | undefined,
  ): Listener {
    const mounts = features.definitions.map(
      (definition): Mount => ({
        paths: pathsOf(definition) ?? [],
        createApp: async () => createApp([await features.load(definition)]),
      }),
    );
    return new Listener([{ paths: [], createApp: async () => createApp(own) }, ...mounts], core.log);
  }

  const guestListener = (door: GuestDoor): Listener =>
    listenerOf(
      (served) => createGuestDoor(core, served, door, names),
      ({ guestPaths }) => guestPaths,
    );

  const listeners = {
    console: listenerOf(consoleApp, ({ paths }) => paths),
    public: guestListener('public'),
    local: guestListener('local'),
  };
  const ownSockets = agentSocket(core, tools);
  const closeSockets = acceptSockets(listeners.console.server, async (path) => {
    const definition = claimantOf(features.definitions, path);
    const sockets = definition ? (await features.load(definition)).sockets : ownSockets;
    return Object.entries(sockets ?? {}).find(([served]) => served === path)?.[1];
  });

  limitIdleConnections(Object.values(listeners).map(({ server }) => server));

  return {
    ...listeners,
    async close() {
      closeSockets();
      await Promise.all(Object.values(listeners).map((listener) => listener.close()));
    },
  };
}
