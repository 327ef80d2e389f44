// Runs an echo link again and again, and answers each message with its slowest reply since the last one. It is a process
// of its own, so that the benchmark's own work on large inputs cannot pass for the service's.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from 'undici';

const [base, token] = process.argv[2].split('#');
const { origin, pathname } = new URL(`${base}/api/v1/runs`);
const client = new Client(origin);
const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
let [slowest, isAsked] = [0, false];
process.on('message', () => {
  isAsked = true;
});

while (process.connected) {
  const [text, start] = [randomUUID(), performance.now()];
  const request = {
    method: 'POST',
    path: pathname,
    headers,
    body: JSON.stringify({ input: { text }, requestId: text }),
  };
  let run;
  do run = await (await client.request(request)).body.json();
  while (run.state === 'running' || run.state === 'queued');
  if (run.result?.content[0].text !== text) throw new Error(`The probe got ${JSON.stringify(run)}`);
  slowest = Math.max(slowest, performance.now() - start);
  if (isAsked) {
    process.send(slowest);
    [slowest, isAsked] = [0, false];
  }
  await sleep(2);
}
