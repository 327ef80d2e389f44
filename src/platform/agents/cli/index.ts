import type { Command } from 'commander';
import { type Context, contextOf, table } from '../../cli/context.ts';
import { addListCommands } from '../../cli/name-list.ts';
import type { FeatureDefinition } from '../../definition.ts';
import type { AgentRecord } from '../contract/agents.ts';
import { agentRoutes, featuresOff } from '../contract/routes.ts';

interface McpFlags {
  agent?: string;
  only?: string;
  autoStart: boolean;
  localOnly?: boolean;
}

const changes = {
  revoke: 'shut an agent out; the links that you approved for it stay open',
  restore: 'let a revoked agent back in, with a new key',
};

export function addCommands(program: Command, features: readonly FeatureDefinition[]): void {
  program
    .command('mcp')
    .description("the agent's door: an MCP server on standard input and output")
    .option('--agent <name>', 'who the agent is to the owner (default: the name that its client gives)')
    .option('--only <feature>', 'offer the tools of one feature, such as share')
    .option('--no-auto-start', 'do not start the service')
    .option('--local-only', 'allow requests only for links that stay on this computer')
    .action(async ({ localOnly = false, ...flags }: McpFlags, command: Command) => {
      const { serveAgent } = await import('./mcp-server.ts');
      serveAgent({ ...flags, localOnly, features, paths: contextOf(command).paths });
    });

  const agents = program
    .command('agents')
    .description('list the agents that have connected')
    .action(async (_flags, command: Command) => {
      const context = contextOf(command);
      print(context, await (await context.service())(agentRoutes.list));
    });
  for (const change of ['revoke', 'restore'] as const) {
    agents
      .command(change)
      .description(changes[change])
      .argument('<name>')
      .action(async (name: string, _flags, command: Command) => {
        const context = contextOf(command);
        const api = await context.service();
        const agent = (await api(agentRoutes.list)).find((each) => [each.name, each.id].includes(name));
        if (!agent) throw new Error(`There is no agent named "${name}". "sharelet agents" lists them.`);
        print(context, await api(agentRoutes[change], { params: { id: agent.id } }));
      });
  }

  addListCommands(program.command('features').description('list the features whose tools are kept from agents'), {
    routes: featuresOff,
    argument: '<feature>',
    add: ['off', "keep a feature's tools from agents"],
    remove: ['on', 'offer them again'],
  });
}

function print(context: Context, agents: AgentRecord[]): void {
  const rows = agents.map(({ name, revokedAt }) => [name, revokedAt ? 'revoked' : 'allowed']);
  context.print(agents, agents.length > 0 ? table([['AGENT', 'STATUS'], ...rows]) : 'No agent has connected yet.');
}
