import { startService } from '../test/support/service.ts';
import { gradio } from './peers/peers.ts';
import { checkedCall, type Echo } from './support/load.ts';
import { type Benchmark, interleave } from './support/measure.ts';
import { shareTextCleanup } from './support/sharelet.ts';

export default (async ({ quick }) => {
  const startGradio = gradio();
  const { ours, peer } = await interleave(quick ? 1 : 5, {
    ours: () =>
      timeToFirstResult(async () => {
        // Node would first read every certificate in that file, which a machine behind a proxy names.
        const service = await startService({ env: { NODE_EXTRA_CA_CERTS: undefined } });
        return { stop: service.stop, echo: await shareTextCleanup(service) };
      }),
    peer: () => timeToFirstResult(startGradio),
  });
  return [{ name: 'Start to first result, against Gradio', ours, peer, unit: 'ms', target: 6 }];
}) satisfies Benchmark;

async function timeToFirstResult(start: () => Promise<{ echo: Echo; stop(): Promise<void> }>): Promise<number> {
  const began = performance.now();
  const { echo, stop } = await start();
  await checkedCall(echo);
  const time = performance.now() - began;
  await stop();
  return time;
}
