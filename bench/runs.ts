import { gradio, startSupergateway } from './peers/peers.ts';
import { callsPerSecond } from './support/load.ts';
import { type Benchmark, interleave } from './support/measure.ts';
import { startSharelet } from './support/sharelet.ts';

export default (async ({ quick }) => {
  const servers = { supergateway: await startSupergateway(), gradio: await gradio()(), ours: await startSharelet() };
  const load = { connections: 32, seconds: quick ? 1 : 4 };
  const rates = await interleave(quick ? 1 : 5, {
    ours: () => callsPerSecond(servers.ours.echo, load),
    supergateway: () => callsPerSecond(servers.supergateway.echo, load),
    gradio: () => callsPerSecond(servers.gradio.echo, load),
  });
  const figure = { ours: rates.ours, unit: 'runs/s' };
  return [
    { name: 'Durable runs, against supergateway', ...figure, peer: rates.supergateway, target: 2 },
    { name: 'Durable runs, against Gradio', ...figure, peer: rates.gradio, target: 8 },
  ];
}) satisfies Benchmark;
