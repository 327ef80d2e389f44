import type { Command } from 'commander';
import type { ServerView } from '../../protocol/servers.ts';
import { contextOf } from '../context.ts';

export function addConnectCommands(program: Command): void {
  program
    .command('connect')
    .description('connect an MCP server')
    .argument('[words...]')
    .requiredOption('--name <name>', 'what to call the server')
    .option('--url <url>', 'the address of a remote server')
    .action(async (words: string[], { name, url }: { name: string; url?: string }, command: Command) => {
      const context = contextOf(command);
      const api = await context.service();
      const launch = url ? { url } : { command: words[0], args: words.slice(1), cwd: process.cwd() };
      let server = await api<ServerView>('POST', '/servers', {
        name,
        replace: true,
        searchPath: process.env.PATH,
        ...launch,
      });
      while (server.state === 'starting')
        server = await api('GET', `/servers/${encodeURIComponent(server.name)}?wait=20`);
      context.print([server], `${server.name}: ${server.state}`);
      if ('problem' in server) {
        console.error(server.problem);
        process.exitCode = 1;
      }
    });
}
