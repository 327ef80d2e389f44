import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { connectAgent } from '../test/support/agent.ts';
import { atFileEnd } from '../test/support/service.ts';
import { startSupergateway } from './peers/peers.ts';
import { type Benchmark, interleave, median, milliseconds } from './support/measure.ts';
import { startSharelet } from './support/sharelet.ts';

/** The median time of one call after another, as an agent makes them. */
async function timeCalls(client: Client, name: string, text: string, count: number): Promise<number> {
  const times = [];
  async function call(): Promise<void> {
    const { content } = await client.callTool({ name, arguments: { text } });
    if (content[0].text !== text) throw new Error(`${name} did not echo.`);
  }
  while (times.length < count) times.push(await milliseconds(call));
  return median(times);
}

export default (async ({ quick }) => {
  const { service } = await startSharelet();
  await service.owner('POST', '/passed-servers/add', { name: 'echo' });
  const { client: ours } = await connectAgent(service);
  const peer = new Client({ name: 'bench', version: '1' });
  // With its one signal on every request, the client would gather listeners and slow the peer.
  const options = { fetch: (url, init) => fetch(url, { ...init, signal: undefined }) };
  await peer.connect(new StreamableHTTPClientTransport(new URL((await startSupergateway()).url), options));
  atFileEnd(() => peer.close());

  const figures = [];
  for (const [size, text] of Object.entries({ '20 B': 'x'.repeat(20), '50 kB': 'word '.repeat(10_000) })) {
    const times = await interleave(quick ? 1 : 7, {
      ours: () => timeCalls(ours, 'echo__echo', text, 400),
      peer: () => timeCalls(peer, 'echo', text, 400),
    });
    figures.push({ name: `Passed-through call of ${size}, against supergateway`, ...times, unit: 'ms', target: 2 });
  }
  return figures;
}) satisfies Benchmark;
