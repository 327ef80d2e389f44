import { execFile } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { dryRunOf } from '../src/features/dry-runs/test/stage.ts';
import { connectAgent } from '../test/support/agent.ts';
import { endFile, guestOf, root, tempFolder } from '../test/support/service.ts';
import { poster } from './support/load.ts';
import { type Benchmark, median } from './support/measure.ts';
import { type During, startProbe } from './support/probe.ts';
import { startSharelet, unhindered } from './support/sharelet.ts';

const LIMIT_MILLISECONDS = 50;
const heavyServer = join(root, 'bench/support/heavy-server.js');
const exec = promisify(execFile);

type Service = Awaited<ReturnType<typeof startSharelet>>['service'];
type Job = (service: Service, during: During, scale: number) => Promise<unknown>;

const times = <T>(length: number, make: (index: number) => T): T[] => Array.from({ length }, (_, index) => make(index));
const rows = (count: number) => times(count, (id) => ({ id, name: `Item ${id} `.padEnd(80, 'x'), price: id / 4 }));

async function heavyLink(service: Service, tool: string, settings = {}, server = 'heavy') {
  const link = await service.share(`${server}/${tool}`, { ...unhindered, localOnly: true, ...settings });
  const guest = guestOf(link.url);
  async function run(input: object): Promise<void> {
    const { state, error } = await guest.run(input);
    if (state !== 'succeeded') throw new Error(error.message);
  }
  return { ...guest, id: link.id, run };
}

async function dryRunAfter(service: Service, before: string, inside: string) {
  const folder = realpathSync(tempFolder());
  await exec('sh', ['-ec', before], { cwd: folder });
  const run = dryRunOf({ service }, await service.owner('POST', '/ghost', { root: folder }));
  await run.shell(inside);
  await exec('sync');
  return run;
}

async function applyAndUndo(run: ReturnType<typeof dryRunOf>, during: During, what: string): Promise<void> {
  const changes = (await during(`listing ${what}`, run.changes)).map(({ id }) => ({ id }));
  const { applied } = await during(`an apply of ${what}`, () => run.call('POST', '/apply', { changes, ends: true }));
  if (applied.length === 0 || applied.length !== changes.length) throw new Error('Not all was applied.');
  await during(`an undo of ${what}`, () => run.call('POST', '/undo', { ends: true }));
}

const jobs: Record<string, Job> = {
  async refusals(service, during) {
    const inputs = {
      '420,000 keys': Object.fromEntries(times(420_000, (key) => [key.toString(36), 0])),
      '30,000 records': { rows: rows(30_000) },
    };
    for (const [what, input] of Object.entries(inputs)) {
      const { base, token, run } = await heavyLink(service, 'take', { runsLimit: 1 });
      await run({ rows: [] });
      const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
      const body = Buffer.from(JSON.stringify({ input, requestId: randomUUID() }));
      const send = () => fetch(`${base}/runs`, { method: 'POST', headers, body }).then((reply) => reply.text(), String);
      await during(`eight senders of ${what} to a used-up link`, () => Promise.all(times(8, () => send().then(send))));
    }
    const post = poster(`${service.origins.local}/s/api/v1/runs`, { authorization: 'Bearer wrong.token' });
    async function flood(): Promise<void> {
      for (let count = 0; count < 300; count++) await post({}).catch(String);
    }
    await during('a flood of wrong tokens over 32 connections', () => Promise.all(times(32, flood)));
  },

  async connections(service, during, scale) {
    const sockets = [];
    await during('6,000 idle connections', async () => {
      while (sockets.length < 6000 * scale) {
        sockets.push(connect(Number(new URL(service.origins.local).port), '127.0.0.1').on('error', () => {}));
        await once(sockets.at(-1), 'connect');
      }
    });
    for (const socket of sockets) socket.destroy();
  },

  async input(service, during) {
    const [{ run }, input] = [await heavyLink(service, 'take'), { rows: rows(30_000) }];
    await run({ rows: rows(1) });
    await during('a run on 30,000 records', () => run(input));
  },

  async schema(service, during) {
    const { run } = await during('sharing a tool with 2,000 patterned inputs', () => heavyLink(service, 'wide'));
    await during("that tool's first run", () => run(Object.fromEntries(times(2000, (n) => [`field_${n}`, `${n}-a`]))));
  },

  async results(service, during, scale) {
    const [text, records] = [await heavyLink(service, 'text'), await heavyLink(service, 'records')];
    await text.run({ count: 100 });
    await during('a result of 16 MB of text', () => text.run({ count: 16e6 }));
    await during('a result of 300,000 records, 15 MB', () => records.run({ count: 300_000 }));
    for (let count = 1; count < 30 * scale; count++) await text.run({ count: 15.8e6 });
    await during('closing a link with 474 MB of results', () => service.owner('POST', `/links/${text.id}/close`));
  },

  async masked(service, during) {
    const launch = {
      command: process.execPath,
      args: [heavyServer],
      env: { API_KEY: randomBytes(24).toString('hex') },
    };
    await service.owner('POST', '/servers', { name: 'keyed', ...launch });
    while ((await service.owner('GET', '/servers/keyed')).state !== 'ready') await sleep(50);
    const [text, records] = [
      await heavyLink(service, 'text', {}, 'keyed'),
      await heavyLink(service, 'records', {}, 'keyed'),
    ];
    await text.run({ count: 100 });
    await during('that text from a server with a key to mask', () => text.run({ count: 16e6 }));
    await during('those records from a server with a key to mask', () => records.run({ count: 300_000 }));
  },

  async clients(service, during) {
    const { base, token } = await heavyLink(service, 'records');
    await service.owner('POST', '/passed-servers/add', { name: 'heavy' });
    await service.owner('PUT', '/secrets/KEY', { value: randomBytes(24).toString('hex') });
    const guest = new Client({ name: 'bench', version: '1' });
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await guest.connect(new StreamableHTTPClientTransport(new URL(`${base}/mcp`), { requestInit }));
    const { client: agent } = await connectAgent(service);
    for (const [way, client, name] of [
      ["a link's MCP endpoint", guest, 'run'],
      ['an agent, masked', agent, 'heavy__records'],
    ]) {
      const rowsOf = async (count: number) =>
        (await client.callTool({ name, arguments: { count } })).structuredContent.rows;
      await rowsOf(1);
      await during(`150,000 records for ${way}`, () => rowsOf(150_000));
    }
    await guest.close();
  },

  async apply(service, during, scale) {
    const each = (work: string): string =>
      `for d in $(seq ${200 * scale}); do mkdir -p $d; for f in $(seq 100); do ${work} $d/$f.txt; done; done`;
    await applyAndUndo(await dryRunAfter(service, each('echo $d $f >'), each('echo more >>')), during, '20,000 files');
  },

  async depth(service, during, scale) {
    const script = `for n in $(seq ${400 * scale}); do mkdir d; cd d; echo $n > file.txt; done`;
    await applyAndUndo(await dryRunAfter(service, 'true', script), during, 'files 400 folders deep');
  },

  async diff(service, during) {
    const lines = (step: number): string =>
      `seq 400000 | awk '{ print "row", $1 % ${step} % 2 }' | head -c 2000000 > table.txt`;
    const run = await dryRunAfter(service, lines(7), lines(11));
    await during('the diff of a repetitive 2 MB file', async () =>
      run.call('GET', `/changes/${(await run.changes())[0].id}`),
    );
  },

  async secrets(service, during, scale) {
    async function store(first: number, last: number): Promise<void> {
      for (let number = first; number <= last * scale; number++) {
        await service.owner('PUT', `/secrets/LARGE_${number}`, { value: randomBytes(48_750).toString('base64') });
      }
    }
    await during('storing 25 secrets of 65 kB', () => store(1, 25));
    await during('storing 75 more', () => store(26, 100));
  },
};

/** `STALLS=diff,apply` picks jobs. */
export default (async ({ quick }) => {
  const samples = new Map<string, number[]>();
  const record = (name: string, delay: number): void => void samples.set(name, [...(samples.get(name) ?? []), delay]);
  for (const name of process.env.STALLS?.split(',') ?? Object.keys(jobs)) {
    for (let round = 0; round < (quick ? 1 : 3); round++) {
      const { service, link } = await startSharelet();
      await service.connect('heavy', process.execPath, heavyServer);
      await jobs[name](service, await startProbe(link.localUrl, record), quick ? 0.1 : 1);
      await endFile();
    }
  }
  return Array.from(samples, ([name, delays]) => ({
    name: `A cheap link's extra wait during ${name}`,
    ours: median(delays),
    unit: 'ms',
    limit: LIMIT_MILLISECONDS,
  }));
}) satisfies Benchmark;
