import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { installSystemPackages } from '../scripts/setup/system.js';
import { realServer, root, startService, tempFolder } from '../test/support/service.ts';
import { callsPerSecond, checkedCall, type Echo } from './support/load.ts';
import { type Benchmark, type Figure, interleave, milliseconds } from './support/measure.ts';
import { echoServer, echoThrough, runsThrough, unhindered } from './support/sharelet.ts';

type Service = Awaited<ReturnType<typeof startService>>;

/** One service runs each server twice, confined and `--unconfined`, so that nothing else differs. */
export default (async ({ quick }) => {
  installSystemPackages(['bubblewrap', 'iproute2', 'nftables', 'ripgrep', 'socat']);
  const service = await startService();
  const echo = await bothWays(service, 'echo', async (name, flags) => {
    await service.cli('connect', '--name', name, ...flags, '--', ...echoServer);
    return echoThrough((await service.share(`${name}/echo`, { ...unhindered, localOnly: true })).localUrl);
  });
  const graph = await bothWays(service, 'memory', (name, flags) => graphReader(service, name, flags));
  return [
    await addedToStart(service, quick ? 1 : 11),
    await runs('Durable runs of the echo server, confined against not', echo, quick),
    await runs("Durable runs of server-memory's read_graph, confined against not", graph, quick),
  ];
}) satisfies Benchmark;

async function bothWays(service: Service, server: string, share: (name: string, flags: string[]) => Promise<Echo>) {
  async function shareAs(confinement: string, flags: string[]): Promise<Echo> {
    const echo = await share(`${server}-${confinement}`, flags);
    await checkedCall(echo);
    const view = await service.owner('GET', `/servers/${server}-${confinement}`);
    if (view.confinement !== confinement) throw new Error(`${view.name} is ${view.confinement}`);
    return echo;
  }
  return { confined: await shareAs('confined', []), unconfined: await shareAs('unconfined', ['--unconfined']) };
}

/** `read_graph` takes no input, so the reply that is checked is the one entity in its file. */
async function graphReader(service: Service, name: string, flags: string[]): Promise<Echo> {
  const [file, entity] = [join(tempFolder(), 'memory.jsonl'), randomUUID()];
  writeFileSync(file, JSON.stringify({ type: 'entity', name: entity, entityType: 'note', observations: [] }));
  const env = ['--env', `MEMORY_FILE_PATH=${file}`];
  await service.cli('connect', '--name', name, ...env, ...flags, '--', ...realServer('memory'));
  const run = runsThrough((await service.share(`${name}/read_graph`, { ...unhindered, localOnly: true })).localUrl);
  return async (text) => {
    const ended = await run({}, text);
    return ended.result?.structuredContent.entities[0]?.name === entity ? text : JSON.stringify(ended);
  };
}

async function runs(name: string, { confined, unconfined }: Record<string, Echo>, quick: boolean): Promise<Figure> {
  const load = { connections: 32, seconds: quick ? 0.5 : 1 };
  const rates = await interleave(quick ? 1 : 9, {
    ours: () => callsPerSecond(confined, load),
    peer: () => callsPerSecond(unconfined, load),
  });
  return { name, ...rates, unit: 'runs/s', target: 0.9 };
}

/** Ours is a reconnect, which surveys the launch and makes the policy and the network anew. It also ends the old sandbox. */
async function addedToStart(service: Service, rounds: number): Promise<Figure> {
  const reconnect = (name: string) => () =>
    milliseconds(async () => {
      await service.owner('POST', `/servers/${name}/reconnect`);
      const { state } = await service.owner('GET', `/servers/${name}?wait=20`);
      if (state !== 'ready') throw new Error(`${name} is ${state}`);
    });
  const srt = srtCommand();
  const times = await interleave(rounds, {
    confined: reconnect('echo-confined'),
    unconfined: reconnect('echo-unconfined'),
    underSrt: () => timeToFirstReply([...srt, ...echoServer]),
    bare: () => timeToFirstReply(echoServer),
  });
  const added = { ours: times.confined - times.unconfined, peer: times.underSrt - times.bare };
  return { name: 'Time that confinement adds to starting a server, against srt', ...added, unit: 'ms', target: 2 };
}

/** With no host allowed, its proxies listen on loopback and reach nothing. */
function srtCommand(): string[] {
  const settings = join(tempFolder(), 'srt.json');
  const network = { allowedDomains: [], deniedDomains: [] };
  writeFileSync(settings, JSON.stringify({ network, filesystem: { denyRead: [], allowWrite: [], denyWrite: [] } }));
  const cli = join(root, 'node_modules/@anthropic-ai/sandbox-runtime/dist/cli.js');
  return [process.execPath, cli, '--settings', settings, '--'];
}

async function timeToFirstReply([program, ...args]: string[]): Promise<number> {
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'bench', version: '1' } };
  const [cwd, began] = [tempFolder(), performance.now()];
  const child = spawn(program, args, { cwd, stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'initialize', params })}\n`);
  const [reply] = await Promise.race([once(createInterface({ input: child.stdout }), 'line'), exited]);
  const time = performance.now() - began;
  child.stdin.end();
  await exited;
  if (!`${reply}`.includes('"serverInfo"')) throw new Error(`${args.join(' ')} did not start`);
  return time;
}
