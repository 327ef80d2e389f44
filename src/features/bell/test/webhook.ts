import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { atFileEnd } from '../../../../test/support/service.ts';

/** Keeps what is posted to it. It fails at `/broken`, and redirects at `/moved`. */
export async function startWebhook() {
  const posts = [];
  const webhook = createServer(async (request, reply) => {
    posts.push({ headers: request.headers, body: await text(request) });
    reply.writeHead({ '/broken': 500, '/moved': 302 }[request.url] ?? 200, { location: '/topic' }).end();
  }).listen(0, '127.0.0.1');
  atFileEnd(() => webhook.close().closeAllConnections());
  await once(webhook, 'listening');
  const host = `127.0.0.1:${webhook.address().port}`;

  return { host, posts };
}
