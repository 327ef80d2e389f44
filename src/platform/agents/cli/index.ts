import type { Command } from 'commander';
import type { AgentRecord } from '../contract/agents.ts';
import { type Context, contextOf, table } from '../../cli/context.ts';

interface McpFlags {
  agent?: string;
  only?: string;
  autoStart: boolean;
  localOnly?: boolean;
}

type Verb = [name: string, description: string];
type ListCommands = { path: string; argument: string; add: Verb; remove: Verb };

const changes = {
  revoke: 'shut an agent out; the links that you approved for it stay open',
  restore: 'let a revoked agent back in, with a new key',
};

export function addAgentCommands(program: Command): void {
  program
    .command('mcp')
    .description("the agent's door: an MCP server on standard input and output")
    .option('--agent <name>', 'who the agent is to the owner (default: the name that its client gives)')
    .option('--only <feature>', 'offer the tools of one feature, such as share')
    .option('--no-auto-start', 'do not start the service')
    .option('--local-only', 'allow requests only for links that stay on this computer')
    .action(async ({ localOnly = false, ...flags }: McpFlags, command: Command) => {
      const { serveAgent } = await import('./mcp-server.ts');
      serveAgent({ ...flags, localOnly, paths: contextOf(command).paths });
    });

  const agents = program
    .command('agents')
    .description('list the agents that have connected')
    .action(async (_flags, command: Command) => {
      const context = contextOf(command);
      print(context, await (await context.service())<AgentRecord[]>('GET', '/agents'));
    });
  for (const [change, description] of Object.entries(changes)) {
    agents
      .command(change)
      .description(description)
      .argument('<name>')
      .action(async (name: string, _flags, command: Command) => {
        const context = contextOf(command);
        const api = await context.service();
        const agent = (await api<AgentRecord[]>('GET', '/agents')).find((each) => [each.name, each.id].includes(name));
        if (!agent) throw new Error(`There is no agent named "${name}". "sharelet agents" lists them.`);
        print(context, await api<AgentRecord[]>('POST', `/agents/${agent.id}/${change}`));
      });
  }

  addListCommands(
    program.command('pass').description('list the servers whose tools agents get through "sharelet mcp"'),
    {
      path: '/passed-servers',
      argument: '<server>',
      add: ['add', "pass a connected server's tools to agents"],
      remove: ['rm', 'stop passing them'],
    },
  );
  addListCommands(program.command('gate').description('list the tools that need your approval for each call'), {
    path: '/gated-tools',
    argument: '<tool>',
    add: ['add', "ask before each call of a tool: the agent's name for it or server/tool, with * for any text"],
    remove: ['rm', 'stop asking'],
  });
  addListCommands(program.command('features').description('list the features whose tools are kept from agents'), {
    path: '/features-off',
    argument: '<feature>',
    add: ['off', "keep a feature's tools from agents"],
    remove: ['on', 'offer them again'],
  });
}

function addListCommands(list: Command, { path, argument, ...verbs }: ListCommands): void {
  async function show(command: Command, method: string, rest: string, body?: object): Promise<void> {
    const context = contextOf(command);
    const names = await (await context.service())<string[]>(method, path + rest, body);
    context.print(names, names.join('\n') || 'None.');
  }
  list.action((_flags, command: Command) => show(command, 'GET', ''));
  for (const [change, [verb, description]] of Object.entries(verbs)) {
    list
      .command(verb)
      .description(description)
      .argument(argument)
      .action((name: string, _flags, command: Command) => show(command, 'POST', `/${change}`, { name }));
  }
}

function print(context: Context, agents: AgentRecord[]): void {
  const rows = agents.map(({ name, revokedAt }) => [name, revokedAt ? 'revoked' : 'allowed']);
  context.print(agents, agents.length > 0 ? table([['AGENT', 'STATUS'], ...rows]) : 'No agent has connected yet.');
}
