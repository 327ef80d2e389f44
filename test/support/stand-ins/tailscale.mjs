// Behaves as the `tailscale` command and its daemon do together, on loopback alone.
// `plan.json`, in the folder given as its first argument, may hold `state`, `needsConsent` and `background` routes.
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const [folder, ...args] = process.argv.slice(2);
const read = (file) => readFileSync(join(folder, file), 'utf8');
const plan = () => JSON.parse(read('plan.json'));
const record = (more) =>
  appendFileSync(join(folder, 'launches.jsonl'), `${JSON.stringify({ pid: process.pid, args, ...more })}\n`);
const name = 'laptop.stand-in.ts.net';

function fail(words) {
  console.error(words);
  process.exit(1);
}

if (process.env.TAILSCALE_BE_CLI !== '1') fail('The Tailscale GUI failed to start.');

/** A foreground route lasts as long as the command that made it. */
async function serveConfig() {
  const launches = existsSync(join(folder, 'launches.jsonl')) ? read('launches.jsonl').split('\n').slice(0, -1) : [];
  const Foreground = {};
  for (const { pid, port, route } of launches.map(JSON.parse).filter(({ route }) => route)) {
    const socket = connect(port, '127.0.0.1');
    if (await once(socket, 'connect').catch(() => false)) Foreground[pid] = route;
    socket.destroy();
  }
  return { ...plan().background, Foreground };
}

async function funnel(publicPort, target) {
  if (!['443', '8443', '10000'].includes(publicPort)) fail(`port ${publicPort} is not allowed for funnel`);
  if (plan().needsConsent) {
    console.log('\nFunnel is not enabled on your tailnet.\nTo enable, visit:\n');
    console.log('         https://login.tailscale.com/f/funnel?node=stand-in\n');
    while (plan().needsConsent) await sleep(50);
  }
  const config = await serveConfig();
  if ([config, ...Object.values(config.Foreground)].some(({ TCP }) => TCP?.[publicPort])) fail('the port is in use');

  const edge = https.createServer({ key: read('key.pem'), cert: read('cert.pem') }, (request, response) => {
    const headers = {
      ...request.headers,
      'tailscale-funnel-request': '?1',
      'x-forwarded-for': '203.0.113.7',
      'x-forwarded-host': request.headers.host,
      'x-forwarded-proto': 'https',
    };
    const outgoing = http.request(target, { method: request.method, path: request.url, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    request.pipe(outgoing.on('error', () => response.destroy()));
  });
  await once(edge.listen(0, '127.0.0.1'), 'listening');
  const route = {
    TCP: { [publicPort]: { HTTPS: true } },
    Web: { [`${name}:${publicPort}`]: { Handlers: { '/': { Proxy: target } } } },
    AllowFunnel: { [`${name}:${publicPort}`]: true },
  };
  record({ port: edge.address().port, route });
  console.log(`Available on the internet:\n\nhttps://${name}:${publicPort}/\n\nPress Ctrl+C to exit.`);
}

const command = args.join(' ');
const foreground = /^funnel --https=(\d+) (http:\S+)$/.exec(command);
if (command === 'status --json') {
  console.log(JSON.stringify({ BackendState: plan().state ?? 'Running', Self: { DNSName: `${name}.` } }));
} else if (command === 'funnel status --json') console.log(JSON.stringify(await serveConfig()));
else if (foreground) await funnel(foreground[1], foreground[2]);
else {
  // Such as `reset`, `off` or `--bg`, which change what the owner has set up.
  record({ unexpected: true });
  fail(`The stand-in does not do "${command}".`);
}
