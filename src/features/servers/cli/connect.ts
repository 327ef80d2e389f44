import { readFileSync } from 'node:fs';
import { type Command, InvalidArgumentError } from 'commander';
import { type Context, contextOf, table } from '../../../platform/cli/context.ts';
import { fullPath, seconds } from '../../../platform/cli/values.ts';
import { configs, servers } from '../contract/routes.ts';
import type { ConfigFile } from '../contract/servers.ts';
import { type AllowFlags, addAllowFlags, allowanceChangeOf } from './confinement.ts';
import { reportServers } from './server-report.ts';

type Pairs = Record<string, string>;

interface Flags extends AllowFlags {
  name?: string;
  url?: string;
  file?: string;
  env?: Pairs;
  header?: Pairs;
  cwd?: string;
  oauth?: string;
  startLimit?: number;
  replace?: boolean;
}

const forms = `
Forms:
  sharelet connect                          list the servers in other programs' config files
  sharelet connect FILE                     list the servers in one file; nothing starts
  sharelet connect FILE SERVER...           connect those servers
  sharelet connect --name NAME -- COMMAND...
  sharelet connect --name NAME --url URL`;

export function addConnectCommand(program: Command): void {
  const command = program
    .command('connect')
    .description('connect an MCP server by command, URL or config file')
    .argument('[words...]', 'a config file and servers in it; with --name, a command')
    .option('--name <name>', 'what to call the server')
    .option('--url <url>', 'the address of a remote server')
    .option('--file <file>', 'a config file, to connect one of its servers under another --name')
    .option('--env <NAME[=value]>', "a variable for the command; without a value, this shell's", variable)
    .option('--header <Name: value>', 'a header for the URL', header)
    .option('--cwd <folder>', "the command's working folder (default: this one)")
    .option('--oauth <file>', 'JSON that names the OAuth client, for a server that registers none by itself')
    .option('--start-limit <time>', 'how long the server may take to start (default: 2m)', seconds)
    .option('--replace', "let a config file's server take a name that is in use")
    .addHelpText('after', forms);
  addAllowFlags(command).action((words: string[], flags: Flags) => connect(contextOf(command), words, flags));
}

async function connect(context: Context, words: string[], flags: Flags): Promise<void> {
  const { name, url, env, cwd, header: headers, oauth } = flags;
  const isTyped = url !== undefined || (name !== undefined && !flags.file);
  const common = { searchPath: process.env.PATH, startSeconds: flags.startLimit, allow: allowanceChangeOf(flags) };
  if ((headers || oauth) && !url) throw new Error('--header and --oauth go with --url.');
  if ((env || cwd) && (url || !isTyped)) throw new Error('--env and --cwd go with "--name NAME -- COMMAND".');
  if (isTyped) {
    if (!name) throw new Error('Give the server a name with --name.');
    if (!url === (words.length === 0)) throw new Error('Give either --url, or a command after "--".');
    const launch = url
      ? { url, headers, oauth: oauth && JSON.parse(readFileSync(fullPath(oauth), 'utf8')) }
      : { command: words[0], args: words.slice(1), cwd: fullPath(cwd ?? '.'), env };
    const api = await context.service();
    return reportServers(context, [
      await api(servers.connect, { body: { name, replace: true, ...common, ...launch } }),
    ]);
  }

  const [file, ...picked] = flags.file ? [flags.file, ...words] : words;
  if (file === undefined) return listFound(context);
  if (name && picked.length !== 1) throw new Error('With --name, pick exactly one server from the file.');
  const api = await context.service();
  if (picked.length === 0) {
    const config = await api(configs.read, { body: { file: fullPath(file) } });
    return context.print(config.servers, describeConfigs([config]));
  }
  const picks = picked.map((server) => ({ name: server, as: name }));
  const body = { file: fullPath(file), servers: picks, replace: flags.replace, ...common };
  await reportServers(context, await api(configs.connect, { body }));
}

async function listFound(context: Context): Promise<void> {
  const api = await context.service();
  const found = await api(configs.find, { query: { project: process.cwd() } });
  context.print(
    found,
    found.length > 0 ? describeConfigs(found) : `No config file with MCP servers was found.\n${forms}`,
  );
}

function describeConfigs(files: ConfigFile[]): string {
  const parts = files.map(({ file, program, servers, problem }) => {
    const rows = servers.map(({ name, enabled, connectedAs, target, problem }) => [
      name,
      connectedAs ? 'connected' : enabled ? '' : 'turned off',
      problem ?? target ?? '',
    ]);
    const body = problem ?? (rows.length > 0 ? table(rows) : 'It describes no MCP server.');
    return `${program ? `${program}: ` : ''}${file}\n${body.replace(/^/gm, '  ')}`;
  });
  return [...parts, 'Nothing was started. "sharelet connect FILE SERVER..." connects the ones that you pick.'].join(
    '\n\n',
  );
}

function variable(text: string, earlier: Pairs = {}): Pairs {
  const [name = '', ...rest] = text.split('=');
  const value = rest.length > 0 ? rest.join('=') : process.env[name];
  if (value === undefined) throw new InvalidArgumentError('This shell has no such variable.');
  return { ...earlier, [name]: value };
}

function header(text: string, earlier: Pairs = {}): Pairs {
  const [, name, value] = /^\s*([^\s:=]+)\s*[:=](.*)$/s.exec(text) ?? [];
  if (!name || !value) throw new InvalidArgumentError('Write a header as "Name: value".');
  return { ...earlier, [name]: value };
}
