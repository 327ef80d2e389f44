import { once } from 'node:events';
import { createServer } from 'node:http';
import { installPython } from '../scripts/setup/python.js';
import { createHermes } from '../test/support/hermes.ts';
import { secretShapes } from '../test/support/sample-secrets.ts';
import { setSecret } from '../test/support/secrets.ts';
import { atFileEnd, startService } from '../test/support/service.ts';
import { type Benchmark, interleave } from './support/measure.ts';

const CALLS = 1000;
const timed = (setUp: string, work: string, calls = CALLS): string => `
import statistics, time
${setUp}
times = []
for _ in range(${calls}):
    start = time.perf_counter()
    ${work}
    times.append(time.perf_counter() - start)
value = statistics.median(times) * 1e6`;

/** All of our middleware, as Hermes runs it, around a tool that does nothing. */
const guardedCall = (command: string): string =>
  timed(
    'from hermes_cli.middleware import run_tool_execution_middleware as run',
    `assert run("terminal", {"command": "${command}"}, lambda args: "ran", session_id="s", task_id="t") == "ran"`,
  );

/** The gate on a request to the model, whose text is that of real source files, and none of it a secret. */
const gatedRequest = (kilobytes: number): string =>
  timed(
    `import pathlib, httpx, json
from hermes_cli.middleware import run_llm_execution_middleware as run
text = "".join(file.read_text() for file in sorted(pathlib.Path(json.__file__).parent.parent.glob("*.py")))
messages = [{"role": "user", "content": text[at : at + 2000]} for at in range(0, ${kilobytes}_000, 2000)]
client = httpx.Client()`,
    'run({"messages": messages}, lambda request: client.build_request("POST", "http://127.0.0.1", json=request))',
    50,
  );

const bareRoundTrip = (port: number): string =>
  timed(
    `import http.client, json\nconnection = http.client.HTTPConnection("127.0.0.1", ${port})`,
    'connection.request("POST", "/", json.dumps({"command": "ls"}).encode()); json.loads(connection.getresponse().read())',
  );

export default (async ({ quick }) => {
  installPython('hermes', 'test/hermes-requirements.txt');
  const bare = createServer((request, response) => request.resume().on('end', () => response.end('{}')));
  await once(bare.listen(0, '127.0.0.1'), 'listening');
  atFileEnd(() => bare.close().closeAllConnections());
  const service = await startService();
  const [ours, without] = [
    await createHermes({ service }),
    await createHermes({ config: { plugins: { enabled: [] } } }),
  ];
  const session = await ours.open();
  const calls = await interleave(quick ? 1 : 7, {
    // The guard on the owner's commands is asked about this one, and lets it pass.
    covered: () => session.python(guardedCall('sharelet status')),
    uncovered: () => session.python(guardedCall('ls -l src')),
    bare: () => session.python(bareRoundTrip(bare.address().port)),
  });
  await session.stop();

  const untilModelIsAsked = (hermes) => async () => {
    const start = performance.now();
    let askedAt = 0;
    const noteTime = () => {
      askedAt = performance.now();
    };
    await hermes.chat([noteTime]);
    return askedAt - start;
  };
  const starts = await interleave(quick ? 1 : 5, { ours: untilModelIsAsked(ours), peer: untilModelIsAsked(without) });

  for (let index = 0; index < 10; index++) await setSecret(service, `KEY_${index}`, secretShapes.token(`${index}`));
  const gated = await ours.open();
  const gates = await interleave(quick ? 1 : 3, {
    small: () => gated.python(gatedRequest(20)),
    large: () => gated.python(gatedRequest(800)),
  });

  return [
    {
      name: 'Guarded Hermes call, against a bare round trip',
      ours: calls.covered,
      peer: calls.bare,
      unit: 'µs',
      target: 0.5,
    },
    { name: 'Hermes call that no guard covers', ours: calls.uncovered, unit: 'µs' },
    { name: 'Masking a request of 20 kB to a model', ours: gates.small / 1000, unit: 'ms' },
    { name: 'Masking a request of 800 kB to a model', ours: gates.large / 1000, unit: 'ms' },
    { name: "Hermes's start, against no plugin", ...starts, unit: 'ms', target: 1 / 1.05 },
  ];
}) satisfies Benchmark;
