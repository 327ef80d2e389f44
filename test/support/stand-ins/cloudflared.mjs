// Behaves as `cloudflared tunnel --url` and Cloudflare's edge do together, on loopback alone.
// Its environment is pared down, so it is steered by `plan.json` in the folder given as its first argument.
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';

const [folder, ...args] = process.argv.slice(2);
const flag = (name) => args[args.indexOf(name) + 1];
const plan = () => JSON.parse(readFileSync(join(folder, 'plan.json'), 'utf8'));
const log = (level, text) => console.error(`${new Date().toISOString().replace(/\.\d+/, '')} ${level} ${text}`);
const hostname = `stand-in-${randomBytes(4).toString('hex')}.trycloudflare.com`;
const record = (more) => {
  const launch = { pid: process.pid, at: Date.now(), args, env: process.env, hostname, ...more };
  appendFileSync(join(folder, 'launches.jsonl'), `${JSON.stringify(launch)}\n`);
};

log('INF', 'Requesting new quick Tunnel on trycloudflare.com...');
if (plan().fail) {
  record();
  console.error(plan().fail);
  process.exit(1);
}

let inFlight = 0;
function forward(request, response) {
  const refuse = (status, text) => response.writeHead(status, { 'content-type': 'text/html' }).end(text);
  if (request.headers.host !== hostname || plan().disconnected) return refuse(530, 'error code: 1033');
  if (inFlight >= 200) return refuse(429, 'Too Many Requests');
  if (Number(request.headers['content-length']) > 100e6) return refuse(413, 'Payload Too Large');
  inFlight++;
  const visitor = '203.0.113.7';
  const headers = {
    ...request.headers,
    'accept-encoding': 'gzip, br',
    'cdn-loop': 'cloudflare; loops=1',
    'cf-connecting-ip': visitor,
    'cf-ray': `${randomBytes(8).toString('hex')}-AMS`,
    'cf-visitor': '{"scheme":"https"}',
    'x-forwarded-for': [request.headers['x-forwarded-for'], visitor].filter(Boolean).join(','),
    'x-forwarded-proto': 'https',
  };
  const outgoing = http.request(
    flag('--url'),
    { method: request.method, path: request.url, headers },
    async (reply) => {
      if (request.method !== 'GET') return reply.pipe(response.writeHead(reply.statusCode, reply.headers));
      // A reply to GET is withheld until it is complete.
      const body = await buffer(reply).catch(() => undefined);
      if (body) response.writeHead(reply.statusCode, reply.headers).end(body);
      else refuse(502, 'Bad Gateway');
    },
  );
  outgoing.on('error', () => response.headersSent || refuse(502, 'Bad Gateway'));
  response.on('close', () => {
    inFlight--;
    outgoing.destroy();
  });
  request.pipe(outgoing);
}

const tls = { key: readFileSync(join(folder, 'key.pem')), cert: readFileSync(join(folder, 'cert.pem')) };
const edge = https.createServer(tls, forward).listen(0, '127.0.0.1');
await once(edge, 'listening');
record({ port: edge.address().port });
log('INF', '|  Your quick Tunnel has been created! Visit it at (it may take some time to be reachable):  |');
log('INF', `|  https://${hostname}  |`);

const [metricsHost, metricsPort] = flag('--metrics').split(':');
const connectorId = randomUUID();
http
  .createServer((request, response) => {
    if (request.url === '/quicktunnel') return response.end(JSON.stringify({ hostname }));
    const status = plan().disconnected ? 503 : 200;
    response.writeHead(status).end(JSON.stringify({ status, readyConnections: status === 200 ? 1 : 0, connectorId }));
  })
  .listen(Number(metricsPort), metricsHost, () =>
    log('INF', 'Registered tunnel connection connIndex=0 protocol=http2'),
  );
