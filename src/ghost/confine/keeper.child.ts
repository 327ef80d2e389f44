/** Runs inside the confinement and starts every command there, so that overlapping ones share one mount. */
import { readdirSync, readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { Channel } from './channel.ts';
import { type KeptCommand, startCommand } from './keeper-command.ts';
import type { FromKeeper, Launch, ToKeeper } from './keeper-messages.ts';

const [scratch, proxyPort, processes] = process.argv.slice(2) as [string, string, 'namespace' | 'groups'];
const commands = new Map<string, KeptCommand>();
const groups = new Set<number>();
let watch: NodeJS.Timeout | undefined;
let connections = 0;

// A command that ends every `node` must not end this one.
process.title = 'sharelet-keeper';

const channel = new Channel<FromKeeper, ToKeeper>(process.stdin, process.stdout, (message) => {
  if ('run' in message) void run(message.run);
  else if ('resize' in message) commands.get(message.id)?.resize(message.resize);
  else signalGroup(commands.get(message.id)?.group, message.signal);
});

async function run(launch: Launch): Promise<void> {
  const { id } = launch;
  clearInterval(watch);
  const lanes = [0, 1, 2].map((number) => channel.stream(`${id}.${number}`));
  let code = 126;
  try {
    const command = startCommand(launch, scratch, lanes);
    commands.set(id, command);
    if (command.group) groups.add(command.group);
    code = await command.exited;
  } catch (error) {
    lanes[2]?.end(`sharelet: The command did not start: ${(error as Error).message}\n`);
  }
  commands.delete(id);
  const isIdleNow = isIdle();
  channel.send({ is: 'exit', id, code, isIdle: isIdleNow });
  if (isIdleNow || commands.size > 0) return;
  clearInterval(watch);
  watch = setInterval(() => {
    if (!isIdle()) return;
    clearInterval(watch);
    channel.send({ is: 'idle' });
  }, 100);
}

function isIdle(): boolean {
  for (const group of groups) if (!signalGroup(group, 0)) groups.delete(group);
  if (commands.size > 0) return false;
  if (processes === 'groups') return groups.size === 0;
  const others = readdirSync('/proc').filter((name) => Number(name) > 1 && Number(name) !== process.pid);
  // One that has just gone may have left a child that the listing missed, so it counts until the next look.
  return others.every(isZombie);
}

function isZombie(pid: string): boolean {
  try {
    return /\) Z [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

function signalGroup(group: number | undefined, signal: NodeJS.Signals | 0): boolean {
  try {
    return group !== undefined && process.kill(-group, signal);
  } catch {
    return false;
  }
}

const proxy = createServer({ allowHalfOpen: true }, (socket) => {
  const stream = `proxy.${connections++}`;
  channel.send({ is: 'connection', stream });
  pipeline(socket, channel.stream(stream), socket, () => {});
}).listen(Number(proxyPort), '127.0.0.1', () => {
  channel.send({ is: 'ready', proxyPort: (proxy.address() as AddressInfo).port });
});

process.stdin.once('close', () => {
  for (const group of groups) signalGroup(group, 'SIGKILL');
  process.exit();
});
