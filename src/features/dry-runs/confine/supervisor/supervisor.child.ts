/** Runs inside the confinement and starts every command there, so that overlapping ones share one mount. */
import { type AddressInfo, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { Channel } from '../channel.ts';
import { withMarkedPrompt } from '../prompt.ts';
import { type Kernel, openKernel } from '../renames/kernel.ts';
import { watchRenames } from '../renames/watch.ts';
import { type SupervisedCommand, startCommand } from './command.ts';
import type { FromSupervisor, Launch, ToSupervisor } from './messages.ts';
import { backgroundCommands, familyOf, otherProcesses } from './processes.ts';

const [scratch, proxyPort, processes, overlays] = process.argv.slice(2) as [
  string,
  string,
  'namespace' | 'groups',
  string?,
];
const commands = new Map<string, SupervisedCommand>();
const groups = new Set<number>();
let watch: NodeJS.Timeout | undefined;
let connections = 0;
let reported = '';

// A command that ends every `node` must not end this one.
process.title = 'sharelet-supervisor';

// Where this fails, the probe has found so already and made the dry run a copy.
if (overlays)
  await openKernel()
    .then(superviseCommands)
    .catch(() => {});

const channel = new Channel<FromSupervisor, ToSupervisor>(process.stdin, process.stdout, (message) => {
  if ('run' in message) void run(message.run);
  else if ('resize' in message) commands.get(message.id)?.resize(message.resize);
  else signalCommand(commands.get(message.id)?.group, message.signal);
});

async function run(launch: Launch): Promise<void> {
  const { id } = launch;
  clearInterval(watch);
  const streams = [0, 1, 2].map((number) => channel.stream(`${id}.${number}`));
  let code = 126;
  try {
    const command = startCommand(withMarkedPrompt(launch, scratch), scratch, streams);
    commands.set(id, command);
    if (command.group) groups.add(command.group);
    code = await command.exited;
  } catch (error) {
    streams[2]?.end(`sharelet: The command did not start: ${(error as Error).message}\n`);
  }
  commands.delete(id);
  const isIdleNow = isIdle();
  reportBackground();
  channel.send({ is: 'exit', id, code, isIdle: isIdleNow });
  if (isIdleNow || commands.size > 0) return;
  clearInterval(watch);
  watch = setInterval(() => {
    if (!isIdle()) return;
    clearInterval(watch);
    channel.send({ is: 'idle' });
  }, 100);
}

function superviseCommands(kernel: Kernel): void {
  watchRenames(kernel);
  // Many systems let a process read only its descendants' memory, so those in the background must stay descendants.
  kernel.adoptOrphans();
  process.on('SIGCHLD', () => {
    for (const each of otherProcesses()) if (each?.isZombie && !leaders().includes(each.pid)) kernel.reap(each.pid);
  });
}

/** The commands' own processes, which Node reaps. */
const leaders = (): number[] => [...commands.values()].flatMap(({ group }) => group ?? []);

function isIdle(): boolean {
  for (const group of groups) if (!signalGroup(group, 0)) groups.delete(group);
  if (commands.size > 0) return false;
  if (processes === 'groups') return groups.size === 0;
  // One that has just gone may have left a child that the listing missed, so it counts until the next look.
  return otherProcesses().every((each) => each?.isZombie);
}

/** A kill also takes what the command has started in groups of their own, as test runners do. */
function signalCommand(group: number | undefined, signal: NodeJS.Signals): void {
  const family = group && signal === 'SIGKILL' && processes === 'namespace' ? familyOf(group) : [];
  for (const each of [group, ...family]) signalGroup(each, signal);
}

/** Tells what is left in the background whenever that changes, so that the owner can be asked before it is ended. */
function reportBackground(): void {
  const left = processes === 'namespace' ? backgroundCommands(leaders()) : [];
  if (left.join('\0') !== reported) channel.send({ is: 'background', commands: left });
  reported = left.join('\0');
}

function signalGroup(group: number | undefined, signal: NodeJS.Signals | 0): boolean {
  try {
    return group !== undefined && process.kill(-group, signal);
  } catch {
    return false;
  }
}

setInterval(reportBackground, 500);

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
