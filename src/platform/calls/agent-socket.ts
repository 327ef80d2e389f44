import type { Logger } from 'pino';
import type { WebSocket } from 'ws';
import { agentSocketPath, type DoorCalls, type DoorEvents } from '../agents/contract/agents.ts';
import { limits } from '../contract/limits.ts';
import { Peer } from '../contract/peer.ts';
import type { Core } from '../core.ts';
import { asRefusal, bearerOf } from '../doors/http.ts';
import { markRounded } from '../doors/rounded-numbers.ts';
import type { Feature } from '../feature.ts';
import { StandIns } from '../system/stand-ins.ts';
import type { AgentTools } from './agent-tools.ts';
import { callSchema, listingSchema } from './schemas.ts';

/** The agent's tools over one socket. Its key is checked when it opens, and again with every request. */
export function agentSocket(core: Core, tools: AgentTools): Feature['sockets'] {
  return {
    [agentSocketPath]: {
      maxBytes: limits.bodyBytes,
      admit(request) {
        if (request.headers.origin !== undefined) throw new Error('Pages may not connect.');
        const key = bearerOf(request);
        const { id } = core.agents.admit(key);
        return (socket) => {
          // A key that was revoked never works again, so its holder must enrol anew.
          const stopWatching = core.changes.on('agents', () => core.agents.isRevoked(id) && socket.close());
          socket.on('close', stopWatching);
          serve(socket, key, tools, core.log);
        };
      },
    },
  };
}

function serve(socket: WebSocket, key: string, tools: AgentTools, log: Logger): void {
  const standIns = new StandIns();
  function send(text: string): void {
    const parts = standIns.partsOf(text);
    for (const [index, part] of parts.entries()) socket.send(part, { fin: index === parts.length - 1 });
  }
  const peer: Peer<DoorEvents, DoorCalls> = new Peer(send, {
    tools: (request, signal) =>
      tools.list(key, listingSchema.parse(request), signal).catch((err) => {
        const refusal = asRefusal(err);
        if (refusal.code === 'internal') log.error({ err }, "an agent's tools could not be listed");
        throw refusal;
      }),
    async call(request, signal) {
      const { progressToken } = request;
      const onProgress =
        progressToken === undefined
          ? undefined
          : (progress: number, total?: number) =>
              void peer.request('progress', { progressToken, progress, total }).catch(() => {});
      return standIns.of(await tools.call(key, callSchema.parse(request), { signal, onProgress }));
    },
  });
  socket.on('message', (data) => {
    try {
      peer.receive(markRounded(String(data)));
    } catch {
      socket.terminate();
    }
  });
  socket.on('close', () => peer.close());
}
