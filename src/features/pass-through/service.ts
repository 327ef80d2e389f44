import type { CallToolResult } from '@modelcontextprotocol/client';
import type { AgentTool } from '../../platform/calls/agent-tool.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { openNameList } from '../../platform/doors/name-list.ts';
import type { Feature } from '../../platform/feature.ts';
import type { Platform } from '../../platform/platform.ts';
import { hashOf } from '../../platform/system/keys.ts';
import type { Call, CallOutcome, Servers, Tool } from '../servers/api.ts';
import { passedServers } from './contract/routes.ts';

/** What the model APIs take as a tool's name. */
const API_NAME_LENGTH = 64;
/** What Claude Code's prefix leaves of that. */
const NAME_LENGTH = API_NAME_LENGTH - 'mcp__sharelet__'.length;
const annotationsOf = {
  'read-only': { readOnlyHint: true },
  destructive: { destructiveHint: true },
  confirm: undefined,
};

/** Offers agents the tools of the servers that the owner names, as pinned. A held tool is not there at all. */
export function createFeature(platform: Platform, { servers: { toolbox } }: { servers: Servers }): Feature {
  const servers = openNameList(platform, passedServers, (name) => {
    if (toolbox.list().some((tool) => tool.server === name && isPassable(tool))) return;
    throw new Refusal('not_found', `No server named "${name}" has tools to pass on. "sharelet tools" lists them.`);
  });
  let offered: AgentTool[] | undefined;

  function passed(tool: Tool): AgentTool {
    const { id, title, description, inputSchema, risk, server } = tool;
    const name = nameFor(tool, NAME_LENGTH);
    return {
      id,
      name,
      longNames: [`${server}__${tool.name}`, nameFor(tool, API_NAME_LENGTH)],
      definition: () => ({
        name,
        title,
        description,
        inputSchema: { ...inputSchema, type: 'object' },
        annotations: annotationsOf[risk],
      }),
      async call(args, { agent, signal, onProgress }) {
        const call: Call = {
          signal,
          maySend: () =>
            servers.names().includes(server) && !platform.agents.isRevoked(agent.id) && !platform.pause.isOn(),
          onProgress: ({ progress, total }) => onProgress?.(progress, total),
          ask: async () => ({ action: 'cancel' }),
        };
        return resultOf(await toolbox.call(tool, args, call));
      },
    };
  }

  function list(): AgentTool[] {
    offered ??= toolbox
      .list()
      .filter((tool) => servers.names().includes(tool.server) && isPassable(tool))
      .map(passed);
    return offered;
  }

  function forget(): void {
    offered = undefined;
    if (servers.names().length > 0) platform.changes.emit('agent-tools');
  }
  platform.changes.on('tools', forget);
  platform.changes.on('passed-servers', forget);

  return {
    ownerRoutes: servers.routes,
    agentTools: list,
    loans: () => ({
      kind: 'server',
      heading: 'Servers',
      count: servers.names().length,
      newest: servers
        .names()
        .toReversed()
        .map((name) => ({ name, page: ['agents'] })),
    }),
  };
}

/** A tool with a ceiling of its own spends money, and only links count against that. */
function isPassable({ obstacle, ceiling }: Tool): boolean {
  return !ceiling && (obstacle === undefined || obstacle === 'destructive');
}

/** `server__tool`. A name that had to be changed to fit gets a hash, so that it stays its own. */
function nameFor({ id, server, name }: Tool, length: number): string {
  const plain = `${server}__${name}`;
  if (/^[\w-]+$/.test(plain) && plain.length <= length && !/__|_$/.test(server)) return plain;
  return `${plain.replace(/[^\w-]/g, '_').slice(0, length - 9)}_${hashOf(id).slice(0, 8)}`;
}

/** An outcome's detail is for the owner, so the agent gets only what it needs to decide on a retry. */
function resultOf(outcome: CallOutcome): CallToolResult {
  if (outcome.kind === 'answered') return outcome.result;
  if (outcome.kind === 'unsent')
    throw new Refusal('tool_unavailable', 'The tool is not available. The call was not sent.');
  if (outcome.cause === 'too_large') throw new Refusal('too_large', 'The tool ran, but its result was too large.');
  if (outcome.kind === 'failed') return { isError: true, content: [{ type: 'text', text: outcome.detail }] };
  throw new Refusal('tool_unavailable', `The call was sent but not answered (${outcome.cause}). It may have run.`);
}
