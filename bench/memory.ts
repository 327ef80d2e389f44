import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { startService } from '../test/support/service.ts';
import { gradio } from './peers/peers.ts';
import { callsPerSecond, checkedCall } from './support/load.ts';
import { type Benchmark, median, WITHIN_A_FIFTH } from './support/measure.ts';
import { shareTextCleanup, startSharelet } from './support/sharelet.ts';

export default (async ({ quick }) => {
  const [peer, service] = [await gradio()(), await startService()];
  const echo = await shareTextCleanup(service);
  async function atRest(): Promise<{ ours: number; peer: number; unit: string }> {
    await sleep(quick ? 500 : 5000);
    return { ours: megabytesWithChildren(service.pid), peer: megabytesWithChildren(peer.pid), unit: 'MB' };
  }
  const idle = await atRest();
  await Promise.all([checkedCall(echo), checkedCall(peer.echo)]);
  const used = await atRest();
  await peer.stop();
  return [
    { name: 'Idle memory, against Gradio', ...idle, target: 1 },
    { name: 'Memory while a bundled tool is awake, against Gradio', ...used },
    {
      name: 'Memory late in a soak, against earlier',
      ...(await soak(quick ? 3 : 30)),
      unit: 'MB',
      target: WITHIN_A_FIFTH,
    },
  ];
}) satisfies Benchmark;

/** Compares the last third of a full load with the middle third. In the first, heaps and caches grow to size. */
async function soak(seconds: number): Promise<{ ours: number; peer: number }> {
  const { service, echo } = await startSharelet();
  const samples = [];
  while (samples.length < seconds) {
    await callsPerSecond(echo, { seconds: 1 });
    samples.push(megabytesWithChildren(service.pid));
  }
  const third = seconds / 3;
  return { ours: median(samples.slice(-third)), peer: median(samples.slice(third, -third)) };
}

/** Resident sizes, added up. Pages that processes share count once for each. */
function megabytesWithChildren(ancestor: number): number {
  const processes = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number));
  const kibibytesFrom = ([pid, , resident]: number[]): number =>
    processes.filter(([, parent]) => parent === pid).reduce((sum, child) => sum + kibibytesFrom(child), resident);
  return (kibibytesFrom(processes.find(([pid]) => pid === ancestor)) * 1024) / 1e6;
}
