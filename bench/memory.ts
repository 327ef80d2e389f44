import { setTimeout as sleep } from 'node:timers/promises';
import { megabytesWithChildren } from '../test/support/processes.ts';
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
    { name: 'Idle memory, against Gradio', ...idle, target: 2 },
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
