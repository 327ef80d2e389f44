// An MCP server over stdio that misbehaves on request. See mock-server.ts, which sets it up.
import { appendFileSync, existsSync, readFileSync, readlinkSync, watch } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const [folder, eventFile, ...args] = process.argv.slice(2);
const spec = () => JSON.parse(readFileSync(join(folder, 'spec.json'), 'utf8'));
const record = (event) => appendFileSync(eventFile, `${JSON.stringify(event)}\n`);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const text = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });
const never = new Promise(() => {});
const questions = new Map();

async function gate(name) {
  while (!existsSync(join(folder, `gate-${name}`))) await sleep(10);
}

/** By tool name. Any other tool returns its input. */
const behaviours = {
  crash: () => process.stderr.write('Error: out of cheese\n', () => process.exit(3)) && never,
  hang: () => never,
  freeze: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  fail: ({ message }) => ({ ...text(message), isError: true }),
  malformed: () => ({ content: 'not a list' }),
  huge: ({ bytes }) => text('x'.repeat(bytes)),
  launch: () => text({ args, env: process.env, cwd: process.cwd() }),
  peek: ({ message }) => text(existsSync(message) ? readFileSync(message, 'utf8') : null),
  wait: (input) => gate(input.gate).then(() => text(input)),
  print({ line }) {
    console.log(line);
    console.error(line);
    return text('printed');
  },
  async flood() {
    const lines = 'noise\n'.repeat(10_000);
    for (;;) await new Promise((written) => process.stdout.write(lines, written));
  },
  async progress({ steps = Number.POSITIVE_INFINITY, every = 20, gate: name }, { progressToken }) {
    for (let progress = 1; progress <= steps; progress++) {
      send({ method: 'notifications/progress', params: { progressToken, progress } });
      await sleep(every);
    }
    if (name) await gate(name);
    return text('done');
  },
  async ask({ message, gate: name }) {
    if (name) await gate(name);
    const id = `question-${questions.size}`;
    const requestedSchema = { type: 'object', properties: { colour: { type: 'string' } } };
    send({ id, method: 'elicitation/create', params: { message, requestedSchema } });
    return text(await new Promise((resolve) => questions.set(id, resolve)));
  },
};

const methods = {
  async initialize({ protocolVersion }) {
    const { startGate, name = 'mock' } = spec();
    if (startGate) await gate(startGate);
    return { protocolVersion, capabilities: { tools: { listChanged: true } }, serverInfo: { name, version: '1' } };
  },
  'tools/list'({ cursor = '0' } = {}) {
    const { tools, pageSize = tools.length } = spec();
    const end = Number(cursor) + pageSize;
    return { tools: tools.slice(Number(cursor), end), ...(end < tools.length && { nextCursor: String(end) }) };
  },
  'tools/call'({ name, arguments: input, _meta }) {
    record({ call: name, input });
    return (behaviours[name] ?? text)(input, _meta);
  },
};

watch(join(folder, 'announcements'), () => send({ method: 'notifications/tools/list_changed' })).unref();
const namespace = process.platform === 'linux' ? readlinkSync('/proc/self/ns/pid') : undefined;
record({ started: process.pid, namespace, env: process.env });
const { banner, stubborn, broken } = spec();
if (broken) throw new Error(broken);
if (banner) console.log(banner);
const input = createInterface({ input: process.stdin });
if (stubborn) {
  process.on('SIGTERM', () => {});
  setInterval(() => {}, 1000);
} else {
  input.on('close', () => process.exit());
}
input.on('line', async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) questions.get(id)?.(result);
  else if (id === undefined) record({ notified: method });
  else if (methods[method]) send({ id, result: await methods[method](params) });
  else send({ id, error: { code: -32601, message: 'Method not found' } });
});
